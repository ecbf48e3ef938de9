"""Counts in words."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as `1 pair`, `1,200 pairs` or `2 summaries`. Give `plural` for an irregular noun."""
    if number == 1:
        return f"1 {noun}"
    if not plural:
        is_like_summary = noun.endswith("y") and noun[-2] not in "aeiou"
        plural = f"{noun[:-1]}ies" if is_like_summary else f"{noun}s"
    return f"{number:,} {plural}"
