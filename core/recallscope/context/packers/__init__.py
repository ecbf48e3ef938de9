"""The packers. Each file defines one function `pack`, and is found by being here."""
