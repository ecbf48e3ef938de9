"""Forgetting: what holds a text, the preview, and the rewrite of the log without it."""
