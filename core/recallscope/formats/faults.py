"""The ways in which a file can be unusable, and how they are worded."""

from recallscope.errors import FormatError


class UnknownFormatError(FormatError):
    """A file that is sound, but holds no chat history."""


class AmbiguousDateError(FormatError):
    """A date such as 01/02/2024, which nothing else in its file settles."""


class EncodingError(FormatError):
    """Bytes that are not text in the encoding in use. `fault` is the message without its advice."""

    def __init__(self, name: str, place: str, encoding: str, *, example: str = "cp1252") -> None:
        self.fault = sentence(name, place, f"this is not {encoding} text")
        super().__init__(
            f"{self.fault} Save the file as UTF-8, or name its encoding, as in --encoding "
            f'{example} (in Python, encoding="{example}").'
        )


class ShapeError(Exception):
    """A record that breaks its format's rules. The caller adds the file and the place."""


def sentence(name: str, place: str, cause: object) -> str:
    """The file, the place and the cause."""
    return f"{name}, {place}: {cause}." if place else f"{name}: {cause}."


def quoted(value: object) -> str:
    """A value from a file, short enough for a one-line message."""
    text = " ".join(str(value)[:200].split()).encode("utf-8", "replace").decode()
    return f'"{text[:40]}…"' if len(text) > 40 else f'"{text}"'
