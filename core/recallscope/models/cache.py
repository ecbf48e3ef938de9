"""Where files derived from downloaded models are kept."""

from pathlib import Path


def model_cache() -> Path:
    """A folder inside the Hugging Face cache, so that moving or clearing that takes it along."""
    from huggingface_hub.constants import HF_HOME

    return Path(HF_HOME) / "recallscope"
