"""Learns from a curator's decisions which papers are worth reading."""
