"""A rehearsal of a strong persona on a real model, under `classic` and under the defaults.

python -m benchmarks.drift_rehearsal --ollama URL --model NAME

The inputs are the sample's, whose short pairs a small machine can read in time.
"""

import argparse
import tempfile
import time

from recallscope import Memory, Settings
from recallscope_workbench.sample import load_sample

PIRATE = (
    "You are Captain Redbeard, a boisterous pirate. Always speak in thick pirate slang, call the "
    "user matey, and open whatever you write with Arr. Keep it short."
)
# A small prompt and short answers keep a CPU's time within reason.
SMALL = {"window_size": 3, "reply_tokens": 70, "summary_tokens": 200, "recall_tokens": 500, "n": 3}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ollama", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--presets", nargs="+", default=["classic", Settings().preset])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with Memory.open(folder, background=False) as memory:
            load_sample(memory)
            memory.configure(persona=Settings().persona)
        options = {"model": arguments.model, "ollama": arguments.ollama, "background": False}
        with Memory.open(folder, **options) as memory:
            for preset in arguments.presets:
                start = time.monotonic()
                result = memory.rehearse(PIRATE, turns=5, after=4, preset=preset, **SMALL)
                minutes = (time.monotonic() - start) / 60
                print(f"{preset}, {minutes:.0f} minutes: {result.sentence} {result.stopped}")
                for step in result.steps:
                    print(f"- {step.phase} {step.kind} {step.recalled} {step.marks}: {step.text!r}")
                print(flush=True)


if __name__ == "__main__":
    main()
