"""Trains the models that find and identify entities."""
