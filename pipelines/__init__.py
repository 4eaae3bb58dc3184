"""Text in, knowledge out. Knows no workspace and no network."""
