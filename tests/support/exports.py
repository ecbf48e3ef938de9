"""Small files in the shapes that chat apps export."""

import io
import json
import zipfile

from recallscope.formats.first_pass import read_history

EPOCH = 1_710_001_800  # 2024-03-09T16:30Z


def named(data, name="chat.json"):
    """Bytes, text or a JSON value as an uploaded file."""
    if not isinstance(data, bytes | str):
        data = json.dumps(data)
    file = io.BytesIO(data.encode() if isinstance(data, str) else data)
    file.name = name
    return file


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def zipped(files, name="export.zip"):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in files.items():
            archive.writestr(member, named(data).getvalue())
    return named(packed.getvalue(), name)


def pairs_of(data, name="chat.json", **options):
    file = data if isinstance(data, io.BytesIO) else named(data, name)
    return [draft.pair for draft in read_history(file, **options).pairs]


def said(data, name="chat.json", **options):
    """(input, reply) of each pair in a file."""
    return [(pair.input, pair.reply) for pair in pairs_of(data, name, **options)]


def gpt_message(role, *parts, time=EPOCH, kind="text", **more):
    content = {"content_type": kind, "parts": list(parts)}
    return {"author": {"role": role}, "create_time": time, "content": content, **more}


def gpt_chat(*messages, id="chat-1", title="Ferns"):
    """One branch under an empty root. Strings take turns, the user first."""
    mapping, parent = {"root": {"message": None, "parent": None}}, "root"
    for index, message in enumerate(messages):
        if isinstance(message, str):
            message = gpt_message(("user", "assistant")[index % 2], message, time=EPOCH + index)
        mapping[f"m{index}"] = {"message": message, "parent": parent}
        parent = f"m{index}"
    return {"conversation_id": id, "title": title, "mapping": mapping, "current_node": parent}


def diary(count, *, conversation="garden", first=0):
    """Rows of our own format, a minute apart."""
    return [
        {
            "conversation": conversation,
            "time": f"2026-03-02T{9 + n // 60:02}:{n % 60:02}:00+01:00",
            "input": f"Bed {n} has leeks",
            "reply": "Noted.",
        }
        for n in range(first, first + count)
    ]
