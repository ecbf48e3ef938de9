"""Turning an open store back into an earlier format, so that a test can have it migrated."""

import json

from recallscope.api.base import runtime_of
from recallscope.store.entries import NOTHING, encode


def write_as_format(memory, version):
    """Rewrite the log with that format's header and limits. Format 1 has no vectors of sides."""
    store = runtime_of(memory).store

    def older(row):
        if row.kind == "embedding" and version == 1:
            row = encode(row.position, NOTHING)
        body = json.loads(row.body)
        del body["format"]
        if row.kind == "header":
            body["format"] = version
        if row.kind == "settings":
            for name, default in (("trash_size", 2000), ("keep_traces", 5000)):
                if body["settings"][name] is None:
                    body["settings"][name] = default
        return row._replace(body=json.dumps(body))

    with store.frozen():
        store.replace(map(older, store.rows()))
