"""A small model run in this process by transformers, so that a first chat needs no server."""

from collections.abc import Generator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from queue import Empty
from threading import Event, Lock, Thread
from typing import Any

from recallscope.errors import CancelledError, ModelError, ModelUnavailableError
from recallscope.models.chat import (
    ChatRequest,
    Completion,
    PromptTooLongError,
    ToolsUnsupportedError,
    raise_if_cancelled,
)
from recallscope.models.network import POLL_SECONDS
from recallscope.records.progress import OnProgress, Progress, ignore_progress
from recallscope.text.clean import clean_text

CANDIDATES = ("Qwen/Qwen3-0.6B", "HuggingFaceTB/SmolLM2-360M-Instruct")
_NEEDED = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
_FILES = [*_NEEDED, "generation_config.json", "special_tokens_map.json", "chat_template.jinja"]
_working = Lock()  # requests take turns, since each uses all the cores


@dataclass(frozen=True)
class BuiltinModel:
    """The first of `candidates` that is on disk, or else the first that can be downloaded."""

    candidates: Sequence[str] = CANDIDATES

    @property
    def name(self) -> str:
        wanted = self.candidates[0].rpartition("/")[2]
        used = (self.downloaded() or wanted).rpartition("/")[2]
        note = "" if used == wanted else f", in place of {wanted}"
        return f"{used} (built-in{note})"

    def downloaded(self) -> str | None:
        """The candidate that is ready on disk, if any."""
        from huggingface_hub import try_to_load_from_cache

        for repository in self.candidates:
            if all(isinstance(try_to_load_from_cache(repository, file), str) for file in _NEEDED):
                return repository
        return None

    def context_length(self) -> int | None:
        """The most tokens that the model was made for, once it is on disk."""
        repository = self.downloaded()
        return int(_load(repository)[1].config.max_position_embeddings) if repository else None

    def pull(self, progress: OnProgress = ignore_progress) -> None:
        """Download the best candidate that can be had, and load it."""
        repository = self._download(progress)
        progress(Progress(f"Loading {repository}", 0))
        with _working:
            _load(repository)

    def stream(self, request: ChatRequest) -> Generator[str, None, Completion]:
        if request.tools:
            raise ToolsUnsupportedError(f"{self.name} cannot call tools.")
        writer = _Writer(self.downloaded() or self._download(ignore_progress), request)
        try:
            return (yield from writer.read())
        finally:
            writer.stop.set()

    def _download(self, progress: OnProgress) -> str:
        from huggingface_hub import snapshot_download

        cause = ""
        for repository in self.candidates:
            progress(Progress(f"Downloading {repository}", 0))
            try:
                bar = _progress_bar(repository, progress)
                snapshot_download(repository, allow_patterns=_FILES, tqdm_class=bar)
            except CancelledError:
                raise
            except Exception as error:  # noqa: BLE001 - the hub's classes vary by transport
                cause = type(error).__name__
            if self.downloaded() == repository:
                return repository
        raise ModelUnavailableError(
            f"The built-in model cannot be downloaded ({' or '.join(self.candidates)}: "
            f"{cause or 'files are missing'}); check the connection, or use Ollama."
        )


class _Writer:
    """Generates on a thread of its own, which `stop` ends within one layer's work."""

    def __init__(self, repository: str, request: ChatRequest) -> None:
        self._repository, self._request = repository, request
        self._streamer: Future[Any] = Future()
        self._counts: Future[tuple[int, int]] = Future()
        self.stop = Event()
        # Not a daemon: a thread that is still inside torch at exit aborts the process.
        Thread(target=self._run, name="recallscope-builtin").start()

    def read(self) -> Generator[str, None, Completion]:
        text, request = "", self._request
        stops = request.options.get("stop") or ()
        while True:
            raise_if_cancelled(request.cancelled)
            ended = self._counts.done()
            piece = self._take()
            if piece is None and ended:
                break
            whole = text + (piece or "")
            end = min((whole.index(stop) for stop in stops if stop in whole), default=None)
            if new := whole[len(text) : end]:
                yield new
            if end is not None:
                return Completion(text=whole[:end])
            text = whole
        read, written = self._counts.result()
        finish: Any = "length" if written >= request.reply_tokens else "stop"
        return Completion(text=text, finish=finish, prompt_tokens=read, reply_tokens=written)

    def _take(self) -> str | None:
        with suppress(TimeoutError, Empty, StopIteration):
            return str(next(self._streamer.result(POLL_SECONDS)))
        return None

    def _run(self) -> None:
        try:
            with _working:
                self._counts.set_result(self._generate())
        except (ModelError, CancelledError) as error:
            self._counts.set_exception(error)
        except Exception as error:  # noqa: BLE001 - torch raises classes of its own
            self._counts.set_exception(ModelError(f"The built-in model failed: {error!s:.200}."))

    def _generate(self) -> tuple[int, int]:
        tokenizer, model = _load(self._repository)
        import torch
        from transformers import TextIteratorStreamer

        request = self._request
        inputs = tokenizer.apply_chat_template(
            [{"role": m.role, "content": clean_text(m.content)} for m in request.messages],
            add_generation_prompt=True,
            enable_thinking=False,
            return_tensors="pt",
            return_dict=True,
        )
        read = int(inputs["input_ids"].shape[1])
        window = min(request.context_tokens, model.config.max_position_embeddings)
        if read + request.reply_tokens > window:
            raise PromptTooLongError(
                f"The prompt and reply need more than the built-in model's {window:,} tokens; "
                "lower the setting context_tokens or reply_tokens."
            )
        streamer = TextIteratorStreamer(
            tokenizer, skip_prompt=True, skip_special_tokens=True, timeout=POLL_SECONDS
        )
        self._streamer.set_result(streamer)
        if request.options.get("seed") is not None:
            torch.manual_seed(request.options["seed"])
        hooks = [layer.register_forward_pre_hook(self._check) for layer in model.model.layers]
        try:
            output = model.generate(**inputs, streamer=streamer, **_sampling(request))
        finally:
            for hook in hooks:
                hook.remove()
        return read, int(output.shape[1]) - read

    def _check(self, *layer_and_inputs: object) -> None:
        raise_if_cancelled(self.stop.is_set)


def _sampling(request: ChatRequest) -> dict[str, Any]:
    options = request.options
    temperature = float(options.get("temperature", 0.7))
    sampling = {key: options[key] for key in ("top_p", "top_k", "min_p") if key in options}
    return {
        "max_new_tokens": request.reply_tokens,
        "repetition_penalty": float(options.get("repeat_penalty", 1.0)),
        "do_sample": temperature > 0,
        **({"temperature": temperature, **sampling} if temperature > 0 else {}),
    }


@cache
def _load(repository: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        tokenizer = AutoTokenizer.from_pretrained(repository, local_files_only=True)
        # Most processors emulate bfloat16, many times more slowly.
        model = AutoModelForCausalLM.from_pretrained(
            repository, local_files_only=True, dtype=torch.float32
        )
    except Exception as error:
        raise ModelError(f"The built-in model cannot be loaded: {error!s:.200}.") from error
    return tokenizer, model.eval()


def _progress_bar(repository: str, progress: OnProgress) -> type:
    """A bar for the hub that draws nothing, and reports the bytes it is told of."""
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            self._in_bytes, self._done = options.get("unit") == "B", 0
            super().__init__(*arguments, **{**options, "disable": True})

        def update(self, n: float | None = 1) -> None:
            self._done += int(n or 0)
            if self._in_bytes and self.total:
                total = int(self.total)
                progress(Progress(f"Downloading {repository}", min(self._done, total), total))

    return Bar
