"""Token estimates."""


def count_tokens(text: str) -> int:
    """An estimate that errs high, since Ollama has no route that counts."""
    return (len(text.encode("utf-8", "replace")) + 2) // 3


def clip_tokens(text: str, tokens: int) -> str:
    """The longest start of `text` that fits in `tokens`."""
    return text.encode("utf-8", "replace")[: max(tokens, 0) * 3].decode("utf-8", "ignore")
