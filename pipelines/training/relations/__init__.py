"""Trains and evaluates the relation models."""
