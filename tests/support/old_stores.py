"""Turning an open store back into format 1, so that a test can have it migrated."""

import json

from recallscope.api.base import runtime_of
from recallscope.store.entries import NOTHING, encode


def write_as_format_1(memory):
    """Swap the log for one with format 1's header and kinds. The vectors of sides are lost."""
    store = runtime_of(memory).store

    def older(row):
        if row.kind == "header":
            return row._replace(body=json.dumps({**json.loads(row.body), "format": 1}))
        return encode(row.position, NOTHING) if row.kind == "embedding" else row

    with store.frozen():
        store.replace(map(older, store.rows()))
