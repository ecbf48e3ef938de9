import json
import random
from base64 import urlsafe_b64encode
from dataclasses import replace
from hashlib import sha256
from itertools import count

import pytest

from recallscope.api.base import runtime_of
from recallscope.paths import stores_folder
from recallscope.records.recall import Fallback
from recallscope.records.trace import Trace
from recallscope_workbench.proxy import stores
from recallscope_workbench.proxy.owner import save_state
from recallscope_workbench.workspace import Workspace
from tests.support.proxy import running_proxy, system, user


def ask(proxy, text, *before, headers=None, **body):
    body = {"messages": [*before, user(text)], **body}
    assert proxy.http.post("/v1/chat/completions", json=body, headers=headers).is_success


def test_each_user_has_a_store_and_an_id_is_never_a_path(quick, reopen, model, monkeypatch):
    monkeypatch.setattr(stores, "MOST_OPEN", 2)
    quick.configure(n=5)
    with running_proxy(quick, separate="user") as proxy:
        ask(proxy, "My salary is 91,000.", user="alice")
        for other in ("bob", "Alice", "../../alice", "..", "no-id"):
            ask(proxy, "What is my salary?", user=other)
            assert "91,000" not in repr(model.requests[-1])
            assert len(proxy.stores._open) <= 2
        ask(proxy, "What is my salary?", headers={"X-OpenWebUI-User-Id": "alice"})
        assert "91,000" in repr(model.requests[-1])
    bobs = reopen(next(stores_folder().glob("*-bob-*")))
    assert (bobs.settings.n, bobs.embedder) == (5, quick.embedder)
    names = [path.name for path in stores_folder().iterdir()]
    assert len(names) == 6 and set(names) < set(Workspace(store=quick.path).stores())
    assert not quick.pairs()


def test_each_character_has_a_store_whatever_else_its_prompt_says(quick, model):
    def card(name, lore):
        return system(f"{lore}\nWrite {name}'s next reply in a fictional chat.")

    with running_proxy(quick, separate="persona") as proxy:
        ask(proxy, "My password is swordfish.", card("Mira", "It rains."))
        ask(proxy, "What is my password?", card("Tobin", "It rains."))
        assert "swordfish" not in repr(model.requests[-1])
        ask(proxy, "What is my password?", card("Mira", "It snows."))
        assert "swordfish" in repr(model.requests[-1])


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("# Character\nYou are Nurse Joy.", "# Character\nYou are Captain Hook.", False),
        ("You are Dr. Reyes.", "You are Dr. Adler.", False),
        ("\nTalk like a pirate.", "\nTalk like a judge.", False),
        ("You are a tutor.\nTeach Latin.", "You are a tutor.\nTeach chess.", False),
        ("You are Jeeves. It rains.", "You are Jeeves. It snows.", True),
        ("Name: Ada\nMood: calm", "Name: Ada\nMood: cross", True),
        ("Be a butler. It is 10:01.", "Be a butler. It is 10:02.", True),
    ],
)
def test_a_character_is_known_by_its_name_or_else_by_its_prompt(one, other, is_same):
    assert (stores.character_of(one) == stores.character_of(other)) == is_same


SECRET = "I am allergic to walnuts."
ANA, BEN = {"user": "ana"}, {"user": "ben"}


def knows(proxy, model, *before, **sender):
    ask(proxy, "What am I allergic to?", *before, **sender)
    return "walnuts" in repr(model.requests[-1])


def signed(id):
    claims = urlsafe_b64encode(json.dumps({"sub": id, "iat": next(TICKS)}).encode())
    return {"headers": {"X-OpenWebUI-User-Jwt": f"e30.{claims.decode().rstrip('=')}.c2ln"}}


def in_open_webui(id):
    return {"headers": {"X-OpenWebUI-User-Id": id, "X-OpenWebUI-Chat-Id": f"chat-{next(TICKS)}"}}


TICKS = count()
SENDERS = {
    "field": lambda id: {"user": id},
    "object": lambda id: {"user": {"email": id}},
    "number": lambda id: {"user": ord(id[0])},
    "safety": lambda id: {"safety_identifier": id},
    "metadata": lambda id: {"metadata": {"user_id": id}},
    "header": lambda id: {"headers": {"X-User-Id": id}},
    "email": lambda id: {"headers": {"X-OpenWebUI-User-Email": id}},
    "open webui": in_open_webui,
    "signed": signed,
}


@pytest.mark.parametrize("sender", SENDERS.values(), ids=SENDERS)
def test_users_are_kept_apart_by_default_however_their_ids_come(proxy, quick, model, sender):
    ask(proxy, SECRET, **sender("ana"))
    assert not knows(proxy, model, **sender("ben")) and not knows(proxy, model)
    assert knows(proxy, model, **sender("ana")) and len(quick.pairs()) == 2


@pytest.mark.parametrize("separate", [None, "persona"])
def test_nobody_is_sent_anothers_words_across_restarts(quick, model, separate):
    chance, said = random.Random(7), {}
    for _ in range(3):
        with running_proxy(quick, separate=separate) as proxy:
            for id in chance.sample(["ana", "ben", "", "Ana"], 3):
                word = f"walnut{next(TICKS)}x"
                ask(proxy, f"I am allergic to {word}.", system("You are Mira."), user=id)
                ask(proxy, "What am I allergic to?", system("You are Mira."), user=id)
                said[word] = id
                assert {who for w, who in said.items() if w in repr(model.requests[-1])} == {id}


@pytest.mark.parametrize("separate", [None, "user"])
@pytest.mark.parametrize("sender", ["field", "open webui"])
def test_earlier_turns_stay_with_their_user_whoever_comes_first(quick, model, sender, separate):
    with running_proxy(quick, separate="none") as proxy:  # which records no owner
        ask(proxy, SECRET, system("It is 10:01."), **SENDERS[sender]("ana"))
    with running_proxy(quick) as proxy:
        assert not knows(proxy, model) and not knows(proxy, model, **BEN)
        assert knows(proxy, model, system("It is 11:30."), **SENDERS[sender]("ana"))
    with running_proxy(quick, separate=separate) as proxy:
        assert not knows(proxy, model, **SENDERS[sender]("cy"))
        assert knows(proxy, model, **ANA)


def test_a_client_without_ids_keeps_its_store_when_users_arrive(quick, model):
    with running_proxy(quick, separate="none") as proxy:
        ask(proxy, SECRET)
    with running_proxy(quick) as proxy:
        assert not knows(proxy, model, **in_open_webui("ana"))
        assert knows(proxy, model, user=" ")


def test_a_store_that_was_marked_as_shared_goes_to_neither_user(quick, model):
    with running_proxy(quick, separate="none") as proxy:
        ask(proxy, SECRET, **ANA)
        ask(proxy, "I keep bees.", **BEN)
    marked = (Fallback("proxy", "More than one user has come through the proxy."),)
    store = runtime_of(quick).store
    with store.frozen():
        store.replace(
            store.rows(lambda _, e: replace(e, fallbacks=marked) if isinstance(e, Trace) else e)
        )
    with running_proxy(quick) as proxy:
        assert not knows(proxy, model, **BEN) and not knows(proxy, model, **ANA)
    assert len(quick.pairs()) == 2


def test_users_share_a_store_when_told_to(quick, model):
    with running_proxy(quick, separate="none") as proxy:
        ask(proxy, SECRET, **ANA)
        assert knows(proxy, model, **BEN) and knows(proxy, model)
    assert not stores_folder().exists()


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/api/chat"])
def test_a_request_without_an_id_is_refused_when_ids_are_required(quick, model, path):
    with running_proxy(quick, separate="user") as proxy:
        response = proxy.http.post(path, json={"messages": [user(SECRET)], "stream": True})
    assert response.status_code == 400 and "ENABLE_FORWARD_USER_INFO_HEADERS" in response.text
    assert not model.requests and not stores_folder().exists()


def test_an_unreadable_signed_id_is_refused(proxy, quick):
    headers = {"X-OpenWebUI-User-Jwt": "nonsense"}
    response = proxy.http.post("/api/chat", json={"messages": [user(SECRET)]}, headers=headers)
    assert response.status_code == 400 and not quick.pairs()


def test_a_newcomer_does_not_inherit_the_store_once_ids_are_optional(quick, model):
    quick.add_fact(SECRET)
    with running_proxy(quick, separate="user") as proxy:
        assert not knows(proxy, model, **ANA)
    with running_proxy(quick) as proxy:
        assert not knows(proxy, model, **BEN) and not knows(proxy, model, **ANA)


def test_the_store_can_be_given_to_another_id(proxy, quick, model):
    ask(proxy, SECRET)
    save_state(quick, "ana")
    assert knows(proxy, model, **ANA) and not knows(proxy, model)


@pytest.mark.parametrize(
    ("kind", "id", "separate"),
    [("user", "ana", "user"), ("user", "ana", None), ("persona", "Mira", "persona")],
)
def test_stores_are_found_under_their_established_names(quick, reopen, model, kind, id, separate):
    digest = sha256(f"{quick.path}\n{id}".encode()).hexdigest()[:12]
    reopen(stores_folder() / f"quick-{kind}-{id.lower()}-{digest}").add_fact(SECRET)
    with running_proxy(quick, separate=separate) as proxy:
        assert knows(proxy, model, system("You are Mira."), **ANA)
        assert not knows(proxy, model, system("You are Mira."), **BEN)


@pytest.mark.parametrize("separate", [None, "user", "persona"])
def test_users_keep_their_stores_after_a_forget_and_a_move(reopen, model, tmp_path, separate):
    with running_proxy(memory := reopen(), separate=separate) as proxy:
        ask(proxy, "I keep bees.", **ANA)
        ask(proxy, SECRET, **BEN)
    memory.forget(memory.add_fact("The gate code is 5521.").id)
    memory.close()
    (tmp_path / "quick").rename(tmp_path / "moved")
    with running_proxy(reopen("moved"), separate=separate) as proxy:
        assert knows(proxy, model, **BEN) and not knows(proxy, model, **ANA)
