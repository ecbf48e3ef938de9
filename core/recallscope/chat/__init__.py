"""The steps of a turn that `turn.py` calls, and the conversations that turns belong to."""
