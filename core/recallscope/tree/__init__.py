"""The tree of summaries: which windows are due, and writing, saving and titling them."""
