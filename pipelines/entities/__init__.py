"""Finds mentions, identifies them, and gives each gene its species."""
