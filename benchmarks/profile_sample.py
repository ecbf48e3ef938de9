"""Entries of the profile at random, to be judged: python -m benchmarks.profile_sample BEAM

They come from BEAM's chats and the sample. Every entry's quotation is checked against its source.
"""

import argparse
import random
import tempfile
from pathlib import Path

from benchmarks.beam_data import load
from recallscope import Memory
from recallscope_workbench.sample import load_sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of BEAM chats")
    entries, unfounded = [], 0
    for chat in [*load(parser.parse_args().data), None]:
        with (
            tempfile.TemporaryDirectory() as folder,
            Memory.open(folder, background=False) as memory,
        ):
            memory.import_file(chat.file, wait=False) if chat else load_sample(memory)
            entries += (found := memory.profile())
            unfounded += sum(one.quote not in memory.get(one.source).input for one in found)
    for number, entry in enumerate(random.Random(0).sample(entries, min(len(entries), 100)), 1):
        print(number, entry.kind, entry.text)
    print(f"{len(entries)} entries, of which {unfounded} quote what their source does not say.")


if __name__ == "__main__":
    main()
