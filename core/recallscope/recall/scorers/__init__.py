"""The scorers. Each file defines one `scorer`, and is found by being here."""
