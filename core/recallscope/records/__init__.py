"""Frozen records: the common currency of every layer. Stored ones are part of the store format."""
