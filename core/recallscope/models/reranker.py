"""A cross-encoder: slower than comparing vectors, but it reads question and passage together."""

from functools import cache
from math import isfinite
from threading import Lock
from typing import Any

from recallscope.errors import EmbedderError

_PASSAGE_CHARACTERS = 4000  # more than any window of 512 tokens holds


class Reranker:
    """Loads on first use. A failed load is not tried again, so it delays one turn only."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = Lock()
        self._model: Any = None
        self._failure = ""

    def relevance(self, question: str, passage: str) -> float:
        """The model's logit. One passage at a time, since padding in a batch would shift it."""
        with self._lock:
            if self._failure:
                raise EmbedderError(self._failure)
            try:
                self._model = self._model or _load(self.name)
                (logit,) = self._model.predict(
                    [(question, passage[:_PASSAGE_CHARACTERS])],
                    activation_fn=lambda logits: logits,
                    show_progress_bar=False,
                )
                if not isfinite(logit):
                    raise ValueError("its score is not a number")
            except Exception as error:  # hubs and runtimes raise classes of their own
                cause = (str(error).strip() or type(error).__name__).splitlines()[0][:160]
                message = f"The reranker {self.name} cannot be used ({cause.rstrip('.')})."
                self._failure = "" if self._model else message
                raise EmbedderError(message) from error
        return float(logit)


@cache
def shared_reranker(name: str) -> Reranker:
    """One copy of each model for the whole process."""
    return Reranker(name)


def _load(name: str) -> Any:
    from sentence_transformers import CrossEncoder
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        return CrossEncoder(name, device="cpu", local_files_only=True)
    except OSError:  # not downloaded yet
        return CrossEncoder(name, device="cpu")
