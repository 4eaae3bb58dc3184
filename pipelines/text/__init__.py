"""Sentences, tokens and abbreviations."""
