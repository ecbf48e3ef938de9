"""Running the real app in this process, without a browser."""

import html
import re
import time

from streamlit.testing.v1 import AppTest

from recallscope_workbench import workspace
from recallscope_workbench.launch.server import PACKAGE
from recallscope_workbench.ui.jobs import _jobs


def open_page(memory, name, /, **address):
    """The app on `memory`, run once at the page `name` with `address` as its query."""
    workspace.use(workspace.Workspace(store=memory.path, opened={memory.path: memory}))
    app = AppTest.from_file(str(PACKAGE / "app.py"), default_timeout=120)
    if name != "chat":
        app.run().switch_page(f"views/{name}.py")
    app.query_params.update(address)
    return run(app)


def run(app):
    """Run again, and fail on a traceback."""
    app.run()
    assert not app.exception, "\n".join([app.exception[0].message, *app.exception[0].stack_trace])
    return app


def finish_jobs(app):
    """Wait for background jobs, then run again."""

    deadline = time.monotonic() + 120
    for jobs in list(_jobs.values()):
        for job in list(jobs.values()):
            assert job.ended.wait(deadline - time.monotonic()), f"{job.label} did not end"
    return run(app)


def words(app):
    """The text on the page, without Markdown's escapes and HTML's tags."""

    found = []
    for node in app._tree:
        proto = getattr(node, "proto", None)
        if node.type == "popover":
            proto = getattr(proto, "popover", proto)
        if node.type == "html":
            found.append(html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]+>", "", proto.body)))
            continue
        for name in ("label", "body", "text", "code_text"):
            if isinstance(value := getattr(proto, name, None), str) and value:
                found.append(re.sub(r"\\(\W|_)", r"\1", value).replace("\N{WORD JOINER}", ""))
    return "\n".join(found)


def button(app, label):
    """The first button with this label."""
    return next(found for found in app.button if found.label == label)


def control(app, name):
    """The widget that `synced.control` made under this name."""
    keyed = (node for node in app._tree if getattr(node, "key", None))
    return next(node for node in keyed if node.key.partition("#")[0] == name)


def until(app, phrase):
    """Run again until the page says `phrase`."""
    deadline = time.monotonic() + 90  # a page may first have to load a model
    while phrase not in words(app):
        assert time.monotonic() < deadline, words(app)
        time.sleep(0.1)
        run(app)
    return app
