"""What runs by itself, or mends: background work, checks, salvage and re-embedding."""
