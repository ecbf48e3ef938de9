"""What an import refuses. Each limit lies well above any real export."""

TEXT_BYTES = 4 * 2**30  # all the text that one import reads; pictures in an archive do not count
RECORD_CHARACTERS = 256 * 2**20  # one JSON value or table line, such as a conversation
PAIRS = 1_000_000
NESTING = 100
ARCHIVE_FILES = 200_000
ARCHIVE_DEPTH = 2
EXPANSION = 200  # unpacked size over packed size
EXPANSION_FREE_BYTES = 32 * 2**20  # below this, any expansion is harmless
NAME_CHARACTERS = 1000  # a conversation's name or title, a model's name, an id


def megabytes(size: int) -> str:
    """A size for a message."""
    return f"{size / 2**20:,.0f} MB"
