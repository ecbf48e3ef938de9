"""What goes into a request: short-term plugins, the slicer, the budget and tools."""
