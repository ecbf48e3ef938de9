"""Text as it is stored."""


def clean_text(text: str) -> str:
    """Text that can be stored: a lone surrogate becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
