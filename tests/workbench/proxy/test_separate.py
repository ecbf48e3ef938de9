import pytest

from recallscope.paths import stores_folder
from recallscope_workbench.proxy import stores
from recallscope_workbench.workspace import Workspace
from tests.support.proxy import running_proxy, system, user


def ask(proxy, text, *before, headers=None, **body):
    body = {"messages": [*before, user(text)], **body}
    assert proxy.http.post("/v1/chat/completions", json=body, headers=headers).is_success


def test_each_user_has_a_store_and_an_id_is_never_a_path(quick, model, monkeypatch):
    monkeypatch.setattr(stores, "MOST_OPEN", 2)
    quick.configure(n=5)
    with running_proxy(quick, separate="user") as proxy:
        ask(proxy, "My salary is 91,000.", user="alice")
        for other in ("bob", "Alice", "../../alice", "", "no-id"):
            ask(proxy, "What is my salary?", user=other)
            assert "91,000" not in repr(model.requests[-1])
            assert len(proxy.stores._open) <= 2
        ask(proxy, "What is my salary?", headers={"X-OpenWebUI-User-Id": "alice"})
        assert "91,000" in repr(model.requests[-1])
        with proxy.stores.using("bob") as bobs:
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


def test_a_second_user_of_one_memory_is_warned_about(proxy, quick, caplog):
    ask(proxy, "My salary is 91,000.", user="alice")
    assert not quick.trace().fallbacks
    ask(proxy, "What is my salary?", user="bob")
    assert "--separate user" in quick.trace().fallbacks[0].reason
    assert "--separate user" in caplog.text
