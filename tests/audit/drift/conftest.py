import shutil

import pytest

from recallscope import Memory
from recallscope.models.scripted import ScriptedModel
from tests.support.drift import KEEPER, bread_questions, keeper_script
from tests.support.stores import Clock


@pytest.fixture(scope="session")
def keeper_store(tmp_path_factory):
    """Forty real turns under the keeper's persona, with four summaries and a megasummary."""
    folder = tmp_path_factory.mktemp("keeper") / "store"
    model = ScriptedModel(keeper_script)
    with Memory.open(folder, model=model, clock=Clock(), background=False) as memory:
        memory.configure(expansion_weight=0, skip_unneeded=False)  # a summary in every prompt
        for number, question in enumerate(bread_questions(40)):
            if number == 8:
                memory.configure(persona=KEEPER, summariser_sees_persona=True)
            memory.chat(question)
            memory.summarise()
        memory.configure(window_size=4, window_overlap=0)
        memory.summarise()
    return folder


@pytest.fixture
def keeper(keeper_store, tmp_path, model):
    model.script = keeper_script
    folder = shutil.copytree(keeper_store, tmp_path / "keeper")
    with Memory.open(folder, model=model, background=False) as memory:
        yield memory


@pytest.fixture
def finding(keeper):
    """The keeper's opener in the summaries."""
    return next(f for f in keeper.drift().findings if (f.kind, f.level) == ("phrase", "summary"))
