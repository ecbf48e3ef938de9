"""What a request means, by the habits of the client that sent it. Each client has a file here."""

from recallscope_workbench.proxy.clients import (
    continue_dev,
    open_webui,
    sillytavern,
    title_requests,
)
from recallscope_workbench.proxy.clients.closings import Closings
from recallscope_workbench.proxy.clients.reading import Reading, plain_reading
from recallscope_workbench.proxy.request import ClientRequest

__all__ = ["Closings", "Reading", "read"]


def read(request: ClientRequest, closings: Closings) -> Reading:
    """Tell what the model is to be sent from what is to be remembered."""
    reading = plain_reading(request)
    for client in (continue_dev, open_webui, sillytavern, title_requests):
        if not reading.bypass:
            reading = client.amended(reading)
    return reading if reading.bypass else closings.amended(reading.with_unanswered())
