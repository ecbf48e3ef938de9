"""MCP's handshake beside starting Python with the `mcp` package: python -m benchmarks.handshake"""

import asyncio
import subprocess
import sys
import tempfile
import time
from statistics import median

from mcp import Client, StdioServerParameters

_RUNS = 5


async def _handshake(store: str) -> float:
    arguments = ["-m", "recallscope_workbench", "mcp", "--store", store]
    start = time.perf_counter()
    async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
        await client.list_tools()
        return time.perf_counter() - start


def _bare() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import mcp"], check=True)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as store:
        ratios = [asyncio.run(_handshake(store)) / _bare() for _ in range(_RUNS)]
    print(f"The handshake and the list of tools / importing mcp: {median(ratios):.2f}")


if __name__ == "__main__":
    main()
