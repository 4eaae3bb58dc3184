"""The stages as Apache Beam transforms, and the ways to run them."""
