"""Correcting, pruning and forgetting what is stored."""
