"""Keeps a model's `<think>` text out of replies, and so out of memory."""

OPEN, CLOSE = "<think>", "</think>"


class ReasoningFilter:
    """For one answer to `asked`. An answer that talks about the tags keeps them."""

    def __init__(self, asked: str = "") -> None:
        self._asked_about_tags = "think>" in asked
        self._held = ""
        self._passing = False

    def strip(self, text: str) -> str:
        """A whole answer without its reasoning."""
        text = text.strip()
        while (rest := self._after_block(text)) is not None:
            text = rest
        if text.startswith(OPEN):
            return text if self._is_about_tags(text) else ""
        before, tag, after = text.partition(CLOSE)
        # Some chat templates write the opening tag themselves, so the answer lacks it.
        return after.strip() if tag and self._ends_reasoning(before, after) else text

    def feed(self, piece: str) -> str:
        """What can be shown, now that `piece` has come.

        Reasoning with no opening tag looks like an answer until it ends, so only `strip` has it.
        """
        if self._passing:
            return piece
        self._held = (self._held + piece).lstrip()
        while (rest := self._after_block(self._held)) is not None:
            self._held = rest
        undecided = OPEN.startswith(self._held) or self._held.startswith(OPEN)
        if undecided:
            return ""
        self._passing = True
        return self._held

    def flush(self) -> str:
        """What was held back and proved not to be reasoning."""
        return "" if self._passing else self.strip(self._held)

    def _after_block(self, text: str) -> str | None:
        if not text.startswith(OPEN) or CLOSE not in text or self._is_about_tags(text):
            return None
        return text.partition(CLOSE)[2].lstrip()

    def _is_about_tags(self, text: str) -> bool:
        return self._asked_about_tags and text.startswith(f"{OPEN} ")

    def _ends_reasoning(self, before: str, after: str) -> bool:
        if OPEN in before or before.count("```") % 2 or before.endswith(("`", '"', "'", "“")):
            return False
        return not self._asked_about_tags or after.startswith("\n")
