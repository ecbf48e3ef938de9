"""Expand, route, score and select."""
