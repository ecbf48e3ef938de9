"""How much a client may send."""

from starlette.exceptions import HTTPException
from starlette.requests import Request

MAX_BODY_BYTES = 8 * 2**20
MAX_WITH_IMAGES = 48 * 2**20  # a client sends every image of a chat again with each message
_IMAGE_SIGNS = (b'"images"', b'"image_url"')


async def read_body(request: Request) -> bytes:
    """The body, unless it is too large."""
    limits = f"{MAX_BODY_BYTES // 2**20} MB, or {MAX_WITH_IMAGES // 2**20} MB with images"
    too_large = HTTPException(413, f"The request is larger than {limits}.")
    if int(request.headers.get("content-length", 0)) > MAX_WITH_IMAGES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_WITH_IMAGES:
            raise too_large
    if len(body) > MAX_BODY_BYTES and not any(sign in body for sign in _IMAGE_SIGNS):
        raise too_large
    return bytes(body)
