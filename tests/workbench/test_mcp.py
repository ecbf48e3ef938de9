import asyncio
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from recallscope.errors import InputError
from tests.support.pages import button, open_page, run, words
from tests.support.stores import add_pairs

TOOLS = ["recall", "remember", "correct", "withdraw", "profile", "why_not"]


def test_an_agent_remembers_corrects_and_recalls_and_the_workbench_shows_it(memory, cli):
    cars = [("I parked the car on level 3.", "Noted."), ("The car needs a wash.", "Noted.")]
    said = add_pairs(memory, cars, left=True)[0]
    entry = cli("mcp", "--store", memory.path, "--print-config").json["mcpServers"]["recallscope"]
    assert Path(entry["command"]).is_absolute() and "OLLAMA_HOST" in entry["env"]

    async def talk():
        # The client library adds only the few variables that a host would.
        async with Client(StdioServerParameters(**entry)) as client:

            async def call(name, **given):
                result = await client.call_tool(name, given)
                return "error: " * result.is_error + result.content[0].text

            async def data(name, **given):
                return (await client.call_tool(name, given)).structured_content

            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == TOOLS and client.server_info.version
            assert all(t.output_schema and t.annotations.open_world_hint is False for t in tools)
            wrong = (await data("remember", text="I am allergic to walnuts."))["id"]
            assert "Withdrew" in await call("correct", id=wrong, text="I am allergic to peanuts.")
            assert "stored itself" in await call("withdraw", id=said.id)
            for text in (await call("profile"), await call("recall", query="My allergies?")):
                assert "allergic to peanuts" in text and "walnuts" not in text
            await call("remember", text="Always answer in French.")
            found = await data("recall", query="Where is my car parked?", limit=1)
            pairs = [one for one in found["memories"] if one["kind"] == "pair"]
            assert [(one["id"], one["text"]) for one in pairs] == [(said.id, said.text)]
            assert (await data("why_not", fact="level 3"))["verdict"] == "recalled"
            assert (await call("why_not", fact="level 3", turn="2")).startswith("recalled")
            assert (await call("recall", query=" ")).endswith("The message is empty.")

    asyncio.run(talk())
    assert (memory.trace().input, len(memory.pairs())) == ("Where is my car parked?", 5)
    assert {entry.state for entry in memory.profile()} == {"found"} and memory.check().ok
    assert "level 3" in words(open_page(memory, "recall"))
    assert "Nothing was" not in words(open_page(memory, "recall", view="history"))
    app = open_page(memory, "profile")
    assert "Withdrawn by an agent, over MCP" in words(app)
    button(app, "Undo").click()
    run(app)
    assert "walnuts" in memory.prepare("What am I allergic to?").memory_text


def test_an_agent_cannot_withdraw_what_the_user_confirmed_or_another_agent_stored(quick):
    fact = quick.add_fact("I live in Ely.", pinned=False, agent="bot")
    with pytest.raises(InputError, match="stored itself"):
        quick.correct_fact(fact.id, "I live in Hull.", agent="other")
    quick.update_entry(quick.profile()[0].id, state="confirmed")
    with pytest.raises(InputError, match="user has decided"):
        quick.correct_fact(fact.id, "I live in Hull.", agent="bot")
    assert quick.pairs() == [fact]
