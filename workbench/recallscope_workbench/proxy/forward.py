"""Requests that have nothing to do with memory, passed to the model server as they are."""

import httpx
from starlette.responses import Response

from recallscope.models.network import Endpoint

_SECONDS = 300


async def forward(endpoint: Endpoint, url: str, body: bytes) -> Response:
    """The server's own answer. The client's headers, and so its token, are not sent on."""
    headers = {"content-type": "application/json"}
    if endpoint.key:
        headers["authorization"] = f"Bearer {endpoint.key}"
    with endpoint.errors(_SECONDS):
        async with httpx.AsyncClient(**endpoint.client_options(_SECONDS)) as client:
            answer = await client.post(url, content=body, headers=headers)
    return Response(answer.content, answer.status_code, media_type="application/json")
