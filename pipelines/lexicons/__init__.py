"""Names and identifiers: the shipped lexicon, and those that users load."""
