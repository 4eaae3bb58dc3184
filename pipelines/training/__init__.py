"""Builds the shipped models and lexicons. Nothing here runs in the daemon."""
