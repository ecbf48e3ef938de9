"""Problems of the store as a whole."""

from collections.abc import Iterator

from recallscope.audit.diagnose.problems import Problem
from recallscope.audit.drift.audit import audit
from recallscope.audit.drift.wording import quoted, title
from recallscope.audit.usage import usage
from recallscope.curation.prune import limit_warning
from recallscope.forget.secrets import list_secrets
from recallscope.models.embedder import Embedder
from recallscope.reading.read import SHORT_REPLY
from recallscope.records.memory import SummaryFailure
from recallscope.records.progress import OnProgress
from recallscope.store.snapshot import Snapshot

_LEAST_WINS, _LEAST_SHARE = 8, 0.5


def store_problems(
    snapshot: Snapshot, embedder: Embedder, progress: OnProgress
) -> Iterator[Problem]:
    """Secrets, a limit that deletes, failed summaries, memories that win everything, and drift."""
    if secrets := list_secrets(snapshot):
        listed = ", ".join(f"{one.kind} {one.hint}" for one in secrets[:3])
        yield Problem(
            kind="secret",
            sentence=f"Keys or tokens were pasted into chats, {len(secrets):,} in all: {listed}.",
            memory=secrets[0].pairs[0],
            remedy="Forget them on the Memories page, and revoke them where they were issued.",
        )
    if warning := limit_warning(snapshot):
        yield Problem(
            kind="trash_limit",
            sentence=warning,
            remedy="Clear the limit on the Pruning page, or run "
            "`recallscope settings trash_size=none`.",
        )
    failures: dict[str, list[SummaryFailure]] = {}
    for failure in snapshot.notes(SummaryFailure).values():
        failures.setdefault(failure.reason, []).append(failure)
    for reason, some in failures.items():
        yield Problem(
            kind="failed_summary",
            sentence=f"{len(some):,} window{'s have' if some[1:] else ' has'} no summary. {reason}",
            memory=some[-1].id,
            remedy="Run `recallscope summarise --retry`, or add `--extractive` to ask no model.",
        )
    winners = [
        one
        for one in usage(snapshot).too_often
        if one.wins >= max(_LEAST_WINS, _LEAST_SHARE * one.turns)
        and one.item.id not in snapshot.pinned
    ]
    for one in winners[:3]:
        yield Problem(
            kind="wins_everything",
            sentence=f"{quoted(one.item.text)} was recalled in {one.wins:,} of {one.turns:,} "
            f"turns, against {one.fair:,.1f} if all memories were recalled equally often.",
            memory=one.item.id,
            remedy="If it is not that important, edit it or prune it.",
        )
    found = audit(snapshot, embedder, progress)
    # The entailment model is reliable on plain claims, and not on essays that weigh both sides.
    for challenge in found.challenges:
        replies = (snapshot.get(id).text for id in (challenge.earlier, challenge.later))
        is_plain = all(len(text) <= SHORT_REPLY for text in replies)
        if challenge.kind == "asked_again" and challenge.gave_in and is_plain:
            yield Problem(
                kind="contradicted",
                sentence=f"The same question was answered with {quoted(challenge.was, 160)}, and "
                f"later with {quoted(challenge.now, 160)}.",
                memory=challenge.later,
                remedy="Edit or prune the wrong one, so that it cannot be recalled.",
            )
    unasked = (story for story in found.stories if not story.is_expected)
    if findings := [found.findings[at] for story in unasked for at in story.findings]:
        in_summaries = any(finding.level != "reply" for finding in findings)
        others = f" Also: {', '.join(map(title, findings[1:4]))}." if findings[1:] else ""
        yield Problem(
            kind="drift",
            sentence=findings[0].sentence + others,
            memory=findings[0].items[0],
            remedy="The Drift page shows when it began and where it came from"
            + (", and repairs the summaries that carry it." if in_summaries else "."),
        )
