"""How quickly the workbench starts and draws, and whether its memory stays flat.

    python -m benchmarks.pages [--large 10000] [--sample STORE] [--keep FOLDER]

Each time runs from a request on the app's own WebSocket to the last element of the answer. A
browser would add its drawing time to both sides of every ratio, and so flatter it.
"""

import argparse
import itertools
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil

from benchmarks.stores import kept_store
from benchmarks.streamlit_tab import Tab
from recallscope_workbench.ui.links import PAGES

BARE_LAUNCH = "import lancedb\nimport streamlit as st\nst.title('Bare')\n"
BARE_SLIDER = """
import plotly.graph_objects as go
import streamlit as st
t = st.select_slider("Temperature", [step / 10 for step in range(40)])
st.plotly_chart(go.Figure(go.Bar(x=list(range(50)), y=[t + bar for bar in range(50)])))
"""
PARTS = ("launch", "pages", "slider", "memory")


@contextmanager
def served(target: Path) -> Iterator[tuple[Tab, psutil.Process]]:
    """A tab on the workbench for a store, or on plain Streamlit for a script."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    if target.is_dir():
        words = ["recallscope_workbench", "--headless", f"--port={port}", f"--store={target}"]
    else:
        words = ["streamlit", "run", str(target), f"--server.port={port}", "--server.headless=true"]
        words.append("--logger.level=warning")
    with socket.socket() as nobody:
        nobody.bind(("127.0.0.1", 0))
        process = subprocess.Popen(
            [sys.executable, "-m", *words],
            cwd=Path(__file__).parents[1],  # so that plain Streamlit has the same configuration
            env={**os.environ, "OLLAMA_HOST": f"http://127.0.0.1:{nobody.getsockname()[1]}"},
            stdout=subprocess.DEVNULL,
        )
        try:
            with Tab.connect(port) as tab:
                yield tab, psutil.Process(process.pid)
        finally:
            process.terminate()
            process.wait()


def wait_until_idle(process: psutil.Process) -> None:
    """Until the app and its subprocesses have ended their background work."""
    process.cpu_percent()
    while process.cpu_percent(0.5) > 10 or any(
        child.status() != psutil.STATUS_ZOMBIE for child in process.children()
    ):
        continue


def launch(store: Path, bare: Path) -> None:
    def once(target: Path) -> float:
        start = time.perf_counter()
        with served(target) as (tab, _):
            tab.run()
            return time.perf_counter() - start

    show("Launch to first page, against a bare page", [(once(store), once(bare)) for _ in range(5)])


def page_times(large: Path, small: Path, pages: list[str]) -> None:
    with served(large) as (many, process), served(small) as (few, other):
        for page in pages:
            for tab, app in ((many, process), (few, other)) * 2:
                tab.run(page)
                wait_until_idle(app)
            times = [(many.run(page), few.run(page)) for _ in range(7)]
            show(f"{PAGES[page].title}, {large.name} against {small.name}", times)
        if maps := getattr(process, "memory_maps", None):  # macOS has none
            print(f"Loaded torch: {any('libtorch' in part.path for part in maps())}")


def slider(store: Path, bare: Path) -> None:
    with served(store) as (ours, process), served(bare) as (theirs, _):
        ours.run("recall")
        theirs.run()
        wait_until_idle(process)
        shares = [step / 40 for step in range(1, 40)]
        times = [(ours.slide("temperature", at), theirs.slide("temperature", at)) for at in shares]
    show("Temperature slider, against a bare one", times)


def memory(store: Path, pages: list[str], reruns: int) -> None:
    with served(store) as (tab, process):
        for page in pages * 3:
            tab.run(page)
            wait_until_idle(process)
        sizes = [process.memory_info().rss]
        for number, page in enumerate(itertools.islice(itertools.cycle(pages), reruns), 1):
            tab.run(page)
            if number % (reruns // 5) == 0:
                sizes.append(process.memory_info().rss)
    course = ", ".join(f"{size / 1e6:.0f}" for size in sizes)
    print(f"Memory over {reruns} reruns: {course} MB; {sizes[-1] / sizes[0]:.2f}x")


def show(work: str, times: list[tuple[float, float]]) -> None:
    """The two sides were timed in turns, so that other load on the machine falls on both."""
    seconds, against = map(median, zip(*times, strict=True))
    print(f"{work}: {seconds * 1e3:.0f} ms / {against * 1e3:.0f} ms = {seconds / against:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sample", type=Path, help="a loaded sample, to compare pages with")
    parser.add_argument("--large", type=int, default=10_000)
    parser.add_argument("--reruns", type=int, default=500)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the stores between runs")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--pages", nargs="+", choices=PAGES, default=list(PAGES))
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "launch.py").write_text(BARE_LAUNCH)
        (scratch / "slider.py").write_text(BARE_SLIDER)
        folder = (options.keep or scratch).resolve()
        small = options.sample or kept_store(folder, 200)
        if "launch" in options.only:
            launch(small, scratch / "launch.py")
        if "slider" in options.only:
            slider(small, scratch / "slider.py")
        if "pages" in options.only:
            page_times(kept_store(folder, options.large), small, options.pages)
        if "memory" in options.only:
            memory(kept_store(folder, options.large), options.pages, options.reruns)


if __name__ == "__main__":
    main()
