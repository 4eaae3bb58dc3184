"""The curator's desk: pages and the JSON API, both thin callers of the library."""
