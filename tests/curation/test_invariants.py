"""Any mix of operations leaves a whole tree that agrees with a plain model of the store."""

import shutil
import tempfile

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from recallscope import Memory
from recallscope.api.base import snapshot_of
from recallscope.models.scripted import ScriptedModel
from tests.support.embedders import HashEmbedder
from tests.support.residue import places_holding
from tests.support.stores import Clock, add_pairs

picks = st.integers(0, 1000)


def copy_words(request):
    return " ".join(word for word in request.messages[-1].content.split() if word[0] == "w") or "ok"


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.serial = tempfile.mkdtemp(), 0
        self.words, self.pruned = {}, set()
        self.open()
        self.memory.configure(window_size=4, keep_recent=1)
        self.add(14, "a", False)
        self.summarise()

    def open(self):
        options = {"model": ScriptedModel(copy_words), "clock": Clock(), "background": False}
        self.memory = Memory.open(self.folder, embedder=HashEmbedder(), **options)

    def teardown(self):
        self.memory.close()
        shutil.rmtree(self.folder)

    def word(self):
        self.serial += 1
        return f"w{self.serial}word"

    def pick(self, number):
        return list(self.words)[number % len(self.words)]

    @rule(count=st.integers(1, 9), conversation=st.sampled_from("ab"), left=st.booleans())
    def add(self, count, conversation, left):
        exchanges = [(self.word(), "") for _ in range(count)]
        pairs = add_pairs(self.memory, exchanges, conversation=conversation, left=left)
        self.words |= {pair.id: pair.input for pair in pairs}

    @rule()
    def summarise(self):
        self.memory.summarise()
        assert self.memory.pending().summaries == 0

    @precondition(lambda self: self.words)
    @rule(number=picks)
    def edit(self, number):
        pair_id = self.pick(number)
        self.words[pair_id] = self.memory.edit(pair_id, input=self.word()).input

    @rule(count=st.integers(1, 5))
    def prune(self, count):
        plan = self.memory.prune_plan(count)
        self.memory.prune(plan)
        self.pruned |= {candidate.pair.id for candidate in plan.candidates}

    @rule()
    def restore(self):
        assert self.memory.restore_pruned() == len(self.pruned)
        self.pruned.clear()

    @precondition(lambda self: self.words)
    @rule(number=picks, by_text=st.booleans())
    def forget(self, number, by_text):
        pair_id = self.pick(number)
        word = self.words.pop(pair_id)
        self.pruned.discard(pair_id)
        self.memory.forget(word) if by_text else self.memory.forget(ids=pair_id)
        assert places_holding(self.folder, word) == []

    @rule()
    def reopen(self):
        self.memory.close()
        self.open()

    @invariant()
    def the_tree_is_whole(self):
        memory, snapshot = self.memory, snapshot_of(self.memory)
        live = [(i, word) for i, word in self.words.items() if i not in self.pruned]
        assert [(pair.id, pair.input) for pair in memory.pairs()] == live
        assert {pair.id for pair in memory.trash()} == self.pruned
        assert all(snapshot.parents(pair_id) for pair_id in self.pruned)
        assert all(len(snapshot.parents(i.id)) <= 2 for i in (*memory.pairs(), *memory.summaries()))
        for summary in (*memory.summaries(), *memory.megasummaries()):
            assert summary.text == " ".join(memory.get(i).text for i in summary.sources)
        assert memory.check().problems == ()


TestMachine = Machine.TestCase
TestMachine.settings = settings(max_examples=5, stateful_step_count=25)
