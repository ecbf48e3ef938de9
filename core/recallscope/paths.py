"""Where stores live unless the user says otherwise."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from recallscope.permissions import restrict


def home_folder() -> Path:
    """`RECALLSCOPE_HOME`, or the platform's user data folder."""
    home = os.environ.get("RECALLSCOPE_HOME")
    return Path(home).expanduser() if home else user_data_path("recallscope", appauthor=False)


def stores_folder() -> Path:
    """The folder of named stores."""
    return home_folder() / "stores"


def default_store() -> Path:
    """The store that is used when none is named."""
    return stores_folder() / "default"


def notebooks_folder() -> Path:
    """Where the user's copy of the tour is kept."""
    return home_folder() / "notebooks"


def proxy_token_file() -> Path:
    """Holds the token that the proxy made for itself."""
    return home_folder() / "proxy-token"


def cache_folder() -> Path:
    """For what can be computed again. It never holds a memory's text."""
    return user_cache_path("recallscope", appauthor=False)


def restrict_own_folders() -> None:
    """Close the existing home and cache to other accounts."""
    with suppress(OSError, RuntimeError):  # there may be no home
        restrict(cache_folder(), recursive=True)
        own = {stores_folder(), notebooks_folder(), proxy_token_file()}
        for path in own:
            restrict(path)
        # `RECALLSCOPE_HOME` may name a folder that is used for other things too.
        if (found := set(home_folder().iterdir())) and found <= own:
            restrict(home_folder())
