"""Any mix of operations leaves a whole tree, and a forget changes only what its preview listed."""

import json
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.models.scripted import ScriptedModel
from recallscope.records.memory import State
from tests.support.embedders import HashEmbedder
from tests.support.old_stores import write_as_format
from tests.support.proxy import assistant, running_proxy, user
from tests.support.residue import places_holding
from tests.support.stores import Clock, add_pairs

picks = st.integers(0, 1000)
threads = st.sampled_from("ab")


def copy_words(request):
    if request.purpose == "chat":
        return "ok"
    return " ".join(word for word in request.messages[-1].content.split() if word[0] == "w") or "ok"


class Machine(RuleBasedStateMachine):
    """Each pair says one marker of its own, in `words`; replies repeat none."""

    def __init__(self):
        super().__init__()
        self.parent, self.serial = Path(tempfile.mkdtemp()), 0
        self.folder = self.parent / "store"
        self.words, self.pruned, self.sent, self.by_hand = {}, set(), [], set()
        self.open()

    @initialize(old=st.booleans())
    def fill(self, old):
        self.memory.configure(window_size=4, keep_recent=1, skip_unneeded=False)
        self.add(14, "a", False)
        self.chat("a")
        self.summarise()
        if old:
            self.migrate()

    def open(self):
        options = {"model": ScriptedModel(copy_words), "clock": Clock(), "background": False}
        self.memory = Memory.open(self.folder, embedder=HashEmbedder(), **options)

    def teardown(self):
        self.memory.close()
        shutil.rmtree(self.parent)

    def word(self):
        self.serial += 1
        return f"w{self.serial}word"

    def pick(self, number):
        return list(self.words)[number % len(self.words)]

    def note_changes(self):
        snapshot = snapshot_of(self.memory)
        self.words = {i: w for i, w in self.words.items() if snapshot.state(i) != State.REPLACED}
        self.pruned &= self.words.keys()
        self.words |= {p.id: p.input for p in self.memory.pairs() if p.id not in self.words}

    @rule(count=st.integers(1, 9), conversation=threads, left=st.booleans())
    def add(self, count, conversation, left):
        exchanges = [(self.word(), "") for _ in range(count)]
        pairs = add_pairs(self.memory, exchanges, conversation=conversation, left=left)
        self.words |= {pair.id: pair.input for pair in pairs}

    @rule(conversation=threads)
    def chat(self, conversation):
        trace = self.memory.chat(self.word(), conversation=conversation, seed=0).trace
        self.words[trace.id] = trace.input

    @rule(conversation=threads)
    def regenerate(self, conversation):
        self.chat(conversation)
        self.memory.regenerate(conversation=conversation, seed=0)
        self.note_changes()

    @rule(anew=st.booleans())
    def proxy_turn(self, anew):
        self.sent = [*([] if anew else self.sent), user(self.word())]
        with running_proxy(self.memory) as proxy:
            self.sent.append(assistant(proxy.ollama.chat("any", self.sent).message.content))
        self.note_changes()

    @rule(count=st.integers(1, 5), wait=st.booleans())
    def import_file(self, count, wait):
        rows = [{"conversation": "log", "input": self.word(), "reply": "ok"} for _ in range(count)]
        (file := self.parent / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
        self.memory.import_file(file, wait=wait)
        self.note_changes()

    @rule()
    def summarise(self):
        self.memory.summarise()
        assert self.memory.pending().summaries == 0

    @precondition(lambda self: self.words)
    @rule(number=picks)
    def edit(self, number):
        pair_id = self.pick(number)
        self.words[pair_id] = self.memory.edit(pair_id, input=self.word()).input

    @precondition(lambda self: self.memory.summaries())
    @rule(number=picks)
    def edit_a_summary(self, number):
        summaries = self.memory.summaries()
        summary = summaries[number % len(summaries)]
        self.memory.edit(summary.id, text=f"Mine.\n{summary.text}")
        self.by_hand.add(summary.id)

    @rule(count=st.integers(1, 5))
    def prune(self, count):
        plan = self.memory.prune_plan(count)
        self.memory.prune(plan)
        self.pruned |= {candidate.pair.id for candidate in plan.candidates}

    @rule()
    def expire(self):
        self.memory.configure(trash_size=0)
        self.prune(2)
        self.memory.undo_configure()
        self.memory.compact()
        gone = self.pruned - {pair.id for pair in self.memory.trash()}
        self.pruned -= gone
        self.words = {i: word for i, word in self.words.items() if i not in gone}

    @rule()
    def restore(self):
        assert self.memory.restore_pruned() == len(self.pruned)
        self.pruned.clear()

    def rows(self):
        store = runtime_of(self.memory).store
        return {r.position: (r.kind, r.id, r.body, r.vectors.tobytes()) for r in store.rows()}

    @precondition(lambda self: self.words)
    @rule(number=picks, by_text=st.booleans())
    def forget(self, number, by_text):
        pair_id = self.pick(number)
        word = self.words.pop(pair_id)
        self.pruned.discard(pair_id)
        self.sent = [] if word in str(self.sent) else self.sent
        plan = self.memory.forget_plan(word) if by_text else self.memory.forget_plan(ids=pair_id)
        before = self.rows()
        self.memory.forget(plan)
        assert places_holding(self.folder, word) == []
        listed = {(t.kind, t.id * (t.kind != "settings")) for t in plan.touches}
        listed |= {(kind, t.id) for t in plan.touches for kind in ("embedding", "reading")}
        listed.add(("header", before[0][1]))
        after = self.rows()
        assert {row[:2] for at, row in before.items() if after.get(at) != row} <= listed
        self.by_hand -= {summary.id for summary in plan.summaries}

    @rule()
    def migrate(self):
        write_as_format(self.memory, 1)
        self.reopen()
        assert self.memory.check().format == 3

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
        for summary in memory.summaries():
            said = [memory.get(i).input for i in summary.sources]
            if summary.method == "scripted" and all(said):
                assert summary.text == " ".join(said)
        assert all(memory.get(i).text.startswith("Mine.") for i in self.by_hand)
        assert memory.check().problems == ()


TestMachine = Machine.TestCase
TestMachine.settings = settings(max_examples=6, stateful_step_count=25)
