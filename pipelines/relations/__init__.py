"""Finds statements about pairs of mentions."""
