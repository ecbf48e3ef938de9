"""Chats shaped like an assistant's: a short question, and pages of Markdown in reply."""

import random

_FILLER = (
    "Take it one step at a time, and keep a note of what you change.",
    "It helps to settle the order of the work before anything is bought.",
    "Leave some slack, since the first attempt seldom goes as planned.",
    "Check the result the next morning, when you can judge it fairly.",
    "A second opinion is cheap at this stage and dear afterwards.",
    "Small regular efforts tend to beat one heroic weekend.",
    "Write down what good enough would look like, and stop there.",
    "Where two ways seem equal, choose the one that is easier to undo.",
    "Put the tools back where the next job will look for them.",
    "Most of the trouble comes from the part that nobody measured.",
)
_HEADINGS = (
    "Getting Started",
    "Things To Consider",
    "A Simple Plan",
    "Common Mistakes",
    "Next Steps",
)
_CODE = (
    "```python\nfor step in plan:\n    done = try_it(step, attempts=3)\n    log(step, done)\n```"
)


def markdown_reply(lines=_FILLER, *, holding="", seed=0):
    """About 4,000 characters made of `lines`, with the sentence `holding` deep inside."""
    pick = random.Random(seed).choice
    parts = [f"Certainly! {pick(lines)}"]
    for at, heading in enumerate(_HEADINGS):
        steps = (f"{n}. **Point {n}**: {pick(lines)} {pick(lines)}" for n in range(1, 5))
        parts += [f"### {heading}", "\n".join(steps), f"{pick(lines)} {pick(lines)}"]
        parts += [_CODE] * (at == 1) + [holding] * (at == 3 and bool(holding))
    return "\n\n".join(parts)


def long_pairs(inputs):
    """(input, reply) tuples with a long reply to each."""
    return [(said, markdown_reply(seed=at)) for at, said in enumerate(inputs)]


def errands(count):
    """Distinct inputs about nothing much."""
    things = ("fence", "gutter", "boiler", "window", "carpet", "ladder", "hedge", "drain", "shelf")
    jobs = ("clean", "mend", "measure", "paint", "replace", "insulate", "inspect")
    return [
        f"I have to {jobs[n % 7]} the {things[n % 9]} in room {n + 100}. What is the best way?"
        for n in range(count)
    ]
