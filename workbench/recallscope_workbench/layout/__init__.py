"""Where things go on the Tree and Map pages. Nothing here draws, and nothing writes to a store."""
