"""The proxy on a loopback port of its own, with the official clients."""

import socket
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Thread

import httpx
import ollama
import openai
import uvicorn

from recallscope_workbench.guard import Guard
from recallscope_workbench.proxy.app import create_app
from recallscope_workbench.proxy.stores import Stores
from tests.support.stores import wait_until


@dataclass
class Proxy:
    url: str
    http: httpx.Client
    openai: openai.OpenAI
    ollama: ollama.Client
    stores: Stores


@contextmanager
def running_proxy(memory, guard=None, separate=None):
    """Always on loopback, whichever host `guard` was told of."""
    stores = Stores(memory, separate)
    config = uvicorn.Config(create_app(stores, guard or Guard()), log_level="error", ws="none")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started)
        plain = {"trust_env": False, "verify": False, "timeout": 300}
        try:
            with (
                httpx.Client(base_url=url, **plain) as http,
                openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0) as first,
                ollama.Client(url, **plain) as second,
            ):
                yield Proxy(url, http, first, second, stores)
        finally:
            server.should_exit = True
            thread.join()
            stores.close()


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def system(text):
    return {"role": "system", "content": text}


def threads(memory):
    """The inputs of each conversation."""
    return [
        [pair.input for pair in memory.pairs(conversation=conversation.id)]
        for conversation in memory.conversations()
    ]
