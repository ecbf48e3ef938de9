"""The arguments that the benchmarks on outside data have in common."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path


def sections_parser(
    description: str | None, sections: Iterable[str], halves: Sequence[str] = ("tuning", "held-out")
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(sections)}; all by default")
    parser.add_argument("--half", choices=halves, default="held-out")
    parser.add_argument("--keep", type=Path, help="keep what is computed here, for the next run")
    return parser
