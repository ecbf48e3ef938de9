import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from tests.support.pages import open_page, words
from tests.support.stores import add_pairs


def test_an_agent_remembers_recalls_and_asks_why_and_the_workbench_shows_it(memory):
    add_pairs(memory, [("I parked the car on level 3.", "Noted.")], left=True)
    arguments = ["-m", "recallscope_workbench", "mcp", "--store", memory.path]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def talk():
        async with Client(server) as client:

            async def call(name, **given):
                result = await client.call_tool(name, given)
                return "error: " * result.is_error + result.content[0].text

            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["recall", "remember", "profile", "why_not"]
            assert "Stored" in await call("remember", text="I am allergic to peanuts.")
            assert "allergic to peanuts" in await call("profile")
            await call("remember", text="Always answer in French.")
            assert "level 3" in await call("recall", query="Where is my car?")
            assert (await call("why_not", fact="level 3")).startswith("recalled")
            assert (await call("why_not", fact="level 3", turn="1")).startswith("recalled")
            assert (await call("recall", query=" ")).endswith("The message is empty.")

    asyncio.run(talk())
    assert (memory.trace().input, len(memory.pairs())) == ("Where is my car?", 3)
    stored = [(e.kind, e.state) for e in memory.profile() if "level 3" not in e.text]
    assert stored == [("fact", "found"), ("rule", "found")]
    assert memory.check().ok
    assert "level 3" in words(open_page(memory, "recall"))
    assert "Nothing was" not in words(open_page(memory, "recall", view="history"))
