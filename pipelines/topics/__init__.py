"""Scores sentences, windows of sentences and papers for each topic."""
