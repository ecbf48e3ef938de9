"""A browser tab without the browser: it asks a Streamlit server for pages, and times them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

_PATIENCE_SECONDS = 240


class Tab:
    def __init__(self, connection: ClientConnection) -> None:
        self._connection = connection
        self._page = ""
        self._sliders = {}

    @classmethod
    @contextmanager
    def connect(cls, port: int) -> Iterator["Tab"]:
        """Wait for the server on this machine's `port`."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                connection = connect(
                    f"ws://127.0.0.1:{port}/_stcore/stream",
                    subprotocols=["streamlit"],
                    proxy=None,
                    max_size=None,
                    open_timeout=_PATIENCE_SECONDS,
                )
                break
            except ConnectionRefusedError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
        with connection:
            yield cls(connection)

    def run(self, page: str = "chat") -> float:
        """Seconds to draw a page."""
        self._page = "" if page == "chat" else page
        return self._ask(BackMsg())

    def slide(self, word: str, share: float) -> float:
        """Seconds to redraw once the slider with `word` in its label is at `share` of its way."""
        slider, fragment = next(found for label, found in self._sliders.items() if word in label)
        request = BackMsg()
        request.rerun_script.fragment_id = fragment
        widget = request.rerun_script.widget_states.widgets.add(id=slider.id)
        if slider.options:
            widget.string_array_value.data.append(slider.options[int(share * len(slider.options))])
        else:
            widget.double_array_value.data.append(slider.min + share * (slider.max - slider.min))
        return self._ask(request)

    def _ask(self, request: BackMsg) -> float:
        request.rerun_script.page_name = self._page
        start = time.perf_counter()
        self._connection.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self._connection.recv(_PATIENCE_SECONDS))
            element = message.delta.new_element
            if element.HasField("exception") or message.HasField("page_not_found"):
                raise RuntimeError(f"The page {self._page!r} failed: {element.exception.message}")
            if element.HasField("slider"):
                found = (element.slider, message.delta.fragment_id)
                self._sliders[element.slider.label.lower()] = found
            if message.HasField("script_finished") and (
                message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            ):
                return time.perf_counter() - start
