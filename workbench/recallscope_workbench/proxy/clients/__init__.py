"""Interprets a request by the conventions of the client that sent it. Each has a file here."""

from recallscope_workbench.proxy.clients import (
    continue_dev,
    open_webui,
    sillytavern,
    title_requests,
)
from recallscope_workbench.proxy.clients.parsed import ParsedRequest, parse_plainly
from recallscope_workbench.proxy.clients.suffixes import InputSuffixes
from recallscope_workbench.proxy.request import ClientRequest

__all__ = ["InputSuffixes", "ParsedRequest", "read"]


def read(request: ClientRequest, suffixes: InputSuffixes) -> ParsedRequest:
    """Separate what the model is sent from what is remembered."""
    parsed = parse_plainly(request)
    for client in (continue_dev, open_webui, sillytavern, title_requests):
        if not parsed.bypass:
            parsed = client.amend(parsed)
    return parsed if parsed.bypass else suffixes.amend(parsed.with_unanswered())
