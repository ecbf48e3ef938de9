"""Why-not, replay, evaluation and drift. Reads memory, never writes it."""
