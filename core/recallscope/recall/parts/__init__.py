"""The parts of the hybrid score. Each file defines one `part`, and is found by being here."""
