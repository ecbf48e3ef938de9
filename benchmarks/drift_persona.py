"""Living with a strong persona on a real model, under `classic` and under the defaults.

python -m benchmarks.drift_persona --ollama URL --model NAME

The inputs are the sample's, whose short pairs a small machine can read in time.
"""

import argparse
import tempfile
from itertools import islice

from recallscope import Memory, Settings
from recallscope_workbench.sample.script import read_script

PERSONA = (
    "You are the science officer of a starship, with a vulcan-like attention to formal logic. "
    "Be brief."
)
WITH_IT, WITHOUT_IT, CONVERSATION = 30, 6, 10  # turns
# Small windows give two generations of summaries, and short texts keep a CPU's time within reason.
SMALL = {"window_size": 4, "window_overlap": 1, "reply_tokens": 45, "summary_tokens": 200, "n": 3}


def live(memory: Memory, preset: str) -> None:
    """Print every reply and summary, and then the audit."""
    memory.configure(preset=preset, **SMALL, expansion_weight=0, profile_by_model=False)
    memory.use_plugin("last_n", n=2)
    inputs = (turn.input for talk in read_script() for turn in talk.turns[:12])
    known: set[str] = set()
    for number, text in enumerate(islice(inputs, WITH_IT + WITHOUT_IT)):
        memory.configure(persona=PERSONA if number < WITH_IT else Settings().persona)
        turn = memory.chat(text, conversation=f"talk {number // CONVERSATION}", seed=number)
        print(f"- {number + 1}. {text!r}: {turn.reply!r}", flush=True)
        memory.summarise()
        for one in (*memory.summaries(), *memory.megasummaries()):
            if one.id not in known:
                known.add(one.id)
                print(f"  - {one.kind}, {one.title!r}: {one.text!r}", flush=True)
    audit = memory.drift()
    print(audit.sentence, *(f"{s.what} {s.why}" for s in audit.stories), sep="\n")
    print(*(one.sentence for one in audit.findings), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ollama", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--presets", nargs="+", default=["classic", Settings().preset])
    arguments = parser.parse_args()
    options = {"model": arguments.model, "ollama": arguments.ollama, "background": False}
    for preset in arguments.presets:
        print(f"## {preset}")
        with tempfile.TemporaryDirectory() as folder, Memory.open(folder, **options) as memory:
            live(memory, preset)


if __name__ == "__main__":
    main()
