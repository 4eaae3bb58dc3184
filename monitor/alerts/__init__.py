"""Saved searches and new-fact alerts, who hears of what, and Atom feeds."""
