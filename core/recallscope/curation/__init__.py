"""What the user does to memory: correct, prune and repair."""
