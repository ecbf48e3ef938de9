"""No judge: the N drawn pairs and the best summary are sent for any input."""

from dataclasses import replace

from recallscope.recall.entries import rate_entries
from recallscope.recall.judge import Judged
from recallscope.recall.rater import Rater
from recallscope.settings import Settings


def judge(judged: Judged, settings: Settings) -> Judged:
    """Only the profile, if it is on, is still chosen by relevance."""
    if not settings.profile:
        return judged
    rater = Rater(judged.scored, settings.model_copy(update={"rerank": False}))
    return replace(judged, entries=rate_entries(rater, settings))
