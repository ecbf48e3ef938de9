"""Where files derived from downloaded models are kept."""

import os
from pathlib import Path


def model_cache() -> Path:
    """A folder inside the Hugging Face cache, so that moving or clearing that takes it along."""
    if home := os.environ.get("HF_HOME"):
        return Path(home).expanduser() / "recallscope"
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(cache) / "huggingface" / "recallscope"
