"""Frozen records that all layers share. The stored ones are part of the store's format."""
