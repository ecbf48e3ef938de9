"""Where stores live unless the user says otherwise."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def stores_folder() -> Path:
    """The folder of named stores: in `RECALLSCOPE_HOME`, or the platform's user data folder."""
    home = os.environ.get("RECALLSCOPE_HOME")
    root = Path(home).expanduser() if home else user_data_path("recallscope", appauthor=False)
    return root / "stores"


def default_store() -> Path:
    """The store that is used when none is named."""
    return stores_folder() / "default"


def cache_folder() -> Path:
    """For what can be computed again. It never holds a memory's text."""
    return user_cache_path("recallscope", appauthor=False)
