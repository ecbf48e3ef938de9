"""The judges. Each file defines one function `judge`, and is found by being here."""
