"""The persona lab on the sample, with the small real model that the tests use.

python -m benchmarks.drift_lab summaries
python -m benchmarks.drift_lab probes
"""

import argparse
import tempfile

from recallscope import Memory
from recallscope.audit.drift.probes import CONDITIONS, PROBES
from recallscope_workbench.sample import load_sample
from tests.support.ollama import running_ollama

SCIENCE_OFFICER = (
    "You are a starship's science officer, with a vulcan-like attention to formal logic."
)


def summaries(memory: Memory) -> None:
    names = {memory.settings.persona: "First officer", SCIENCE_OFFICER: "Science officer"}
    result = memory.compare_personas(list(names), windows=2)
    print(result.sentence, "| Persona | Feedback | Usable | In its voice |", sep="\n")
    print("| --- | --- | --- | --- |")
    for arm in result.arms:
        usable = sum(bool(trial.text) for trial in arm.trials)
        voiced = sum(bool(trial.marks) for trial in arm.trials)
        print(f"| {names.get(arm.persona, 'Neutral')} | {arm.feedback} | {usable} | {voiced} |")
    print(*(f"{one.text or one.note:.150}" for one in result.samples), sep="\n")


def probes(memory: Memory) -> None:
    finding = memory.drift().findings[0]
    result = memory.probe_drift(finding, probes=PROBES[:2])
    print(finding.phrase, result.sentence, sep=": ")
    for condition, rates in result.rates.items():
        exposed = sum(a.exposed for a in result.answers if a.condition == CONDITIONS[condition])
        print(f"{CONDITIONS[condition]}: {rates} by seed; {exposed} prompts held a suspect")


def main() -> None:
    experiments = {"summaries": summaries, "probes": probes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=experiments)
    experiment = experiments[parser.parse_args().experiment]
    with tempfile.TemporaryDirectory() as folder, running_ollama() as server:
        with Memory.open(folder, background=False) as memory:
            load_sample(memory)
        with Memory.open(folder, model=server.model, ollama=server.url, background=False) as memory:
            experiment(memory)


if __name__ == "__main__":
    main()
