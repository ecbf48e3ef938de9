"""Finding what is wrong with a memory, with no labels and no chat model."""
