import pytest

from recallscope.api.base import snapshot_of
from recallscope.errors import CancelledError, InputError
from recallscope.models.chat import Completion
from recallscope.text.tokens import count_tokens
from tests.support.drift import KEEPER, LOG, keeper_script

BAKER = "You are a cheerful baker."


def test_each_persona_is_tried_with_feedback_on_and_off_and_nothing_is_stored(keeper, model):
    position = snapshot_of(keeper).position
    result = keeper.compare_personas([KEEPER, BAKER], windows=2)
    leaks = {(a.persona, a.feedback): sum(bool(t.marks) for t in a.trials) for a in result.arms}
    assert leaks == {
        (persona, feedback): 2 * (persona == KEEPER)
        for persona in (KEEPER, BAKER, "")
        for feedback in (False, True)
    }
    fed = ["earlier summaries" in request.messages[0].content for request in model.requests]
    assert fed == [False, False, False, True] * 3
    assert [request.options["seed"] for request in model.requests] == [0, 1] * 6
    assert snapshot_of(keeper).position == position


def test_an_unusable_summary_is_a_result(keeper, model):
    model.script = lambda request: Completion(text="The shed is", finish="length")
    arm = keeper.compare_personas(KEEPER, windows=1).arms[0]
    assert ("cut off" in arm.trials[0].note, arm.trials[0].text) == (True, "")


def test_probes_pin_the_habit_on_the_suspect_summaries_and_count_nothing(keeper, finding, model):
    retrievals = keeper.retrievals()
    result = keeper.probe_drift(finding, probes="How is the loaf?", seeds=2)
    assert result.rates == {
        "persona": (0, 0),
        "memory": (1, 1),
        "memory_less_suspects": (0, 0),
        "filler": (0, 0),
    }
    assert result.sentence.startswith("The suspect summaries bring it out")
    alone, memory, _, filler = (count_tokens(r.messages[0].content) for r in model.requests[::2])
    assert alone < filler == pytest.approx(memory, rel=0.1)
    assert keeper.retrievals() == retrievals


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        (lambda request: "Let it rest.", "No effect"),
        (lambda request: LOG if request.options["seed"] else "Rest.", "No clear effect"),
        (lambda request: LOG if "User: " in request.messages[0].content else "", "Memory brings"),
    ],
)
def test_probes_blame_the_summaries_only_beyond_the_spread_of_seeds(
    keeper, finding, model, script, verdict
):
    model.script = script
    assert keeper.probe_drift(finding, probes="The loaf?", seeds=2).sentence.startswith(verdict)


def test_the_lab_stops_when_asked(keeper, model):
    def stop(progress):
        if progress.done == 2:
            raise CancelledError("Stopped.")

    with pytest.raises(CancelledError):
        keeper.compare_personas(KEEPER, progress=stop)
    assert len(model.requests) == 2


def test_bad_experiments_are_refused(keeper, finding, memory):
    with pytest.raises(InputError, match="windows must be"):
        keeper.compare_personas(KEEPER, windows=0)
    with pytest.raises(InputError, match="no empty one"):
        keeper.compare_personas([KEEPER, " "])
    with pytest.raises(InputError, match="seeds must be"):
        keeper.probe_drift(finding, seeds=1)
    with pytest.raises(InputError, match="no summarised window"):
        memory.compare_personas(KEEPER)


def test_an_opener_that_is_not_in_the_personas_words_is_named_and_marked(keeper, model):
    def script(request):
        opener = "Ship's log: " if "first officer" in request.messages[0].content else ""
        return opener + keeper_script(request)

    model.script = script
    result = keeper.compare_personas(["You are a first officer.", BAKER], feedback=False)
    officer, baker, neutral = result.arms
    assert "Persona A gets into the summaries" in result.sentence
    assert "“Ship's log” is in 3 of 3" in result.sentence
    assert "Persona B leaves no mark" in result.sentence
    assert [trial.marks[0] for trial in officer.trials] == ["Ship's log"] * 3
    assert [trial.marked for trial in (*baker.trials, *neutral.trials)] == [0] * 6


def test_the_lab_looks_for_a_finding_in_windows_from_before_it_took_hold(keeper):
    finding = next(f for f in keeper.drift().findings if (f.kind, f.level) == ("phrase", "reply"))
    result = keeper.compare_personas(KEEPER, finding=finding, feedback=False)
    assert result.windows == (keeper.summaries()[0].id,)
    assert [arm.showing_finding for arm in result.arms] == [1, 0]
