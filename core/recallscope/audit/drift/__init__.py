"""Personality drift: finding it, tracing it to its source, and testing its cause."""
