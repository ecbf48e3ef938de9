"""Who a request is from, as its client says. The id is trusted, and is not authentication."""

import json
from base64 import urlsafe_b64decode
from collections.abc import Mapping
from dataclasses import replace

from recallscope.errors import InputError
from recallscope_workbench.proxy.request import ClientRequest

NO_ID = (
    "This proxy keeps a memory for each user, and the request has no user id. Send one in the "
    "request's `user` field or the header X-User-Id. For Open WebUI, start it with "
    "ENABLE_FORWARD_USER_INFO_HEADERS=true."
)


def identified(request: ClientRequest, headers: Mapping[str, str]) -> ClientRequest:
    """The request with the ids from its headers."""
    user = headers.get("x-openwebui-user-id") or (request.user if request.user.strip() else "")
    ids = (
        user,
        _subject(headers.get("x-openwebui-user-jwt", "")),
        headers.get("x-openwebui-user-email", ""),
        headers.get("x-user-id", ""),
        request.person,
    )
    person = next((id for id in ids if id.strip()), "")
    return replace(request, user=user, person=person, chat=headers.get("x-openwebui-chat-id", ""))


def _subject(jwt: str) -> str:
    """Open WebUI can send a signed token in place of its plain headers. It is read unverified."""
    try:
        return jwt and str(json.loads(urlsafe_b64decode(jwt.split(".")[1] + "=="))["sub"])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError("The header X-OpenWebUI-User-Jwt is not a token with a `sub`.") from None
