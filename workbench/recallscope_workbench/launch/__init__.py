"""Serving the workbench."""
