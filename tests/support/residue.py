"""Looking for a text in a store's files. They are compressed, so bytes alone prove nothing."""

from pathlib import Path

import lancedb


def places_holding(folder, text):
    """Every file whose name or bytes hold `text`, and every table version whose rows do."""
    folder, needle = Path(folder), text.lower()
    found = [
        str(path.relative_to(folder))
        for path in folder.rglob("*")
        if needle in path.name.lower()
        or (path.is_file() and needle.encode() in path.read_bytes().lower())
    ]
    database = lancedb.connect(folder)
    for name in database.list_tables().tables:
        table = database.open_table(name)
        for version in table.list_versions():
            table.checkout(version["version"])
            rows = table.to_arrow().drop_columns("vectors").to_pylist()
            found += {f"{name} {row['kind']}" for row in rows if needle in str(row).lower()}
    return sorted(set(found))
