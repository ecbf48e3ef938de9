from tests.support.model_server import server  # noqa: F401
from tests.support.ollama import ollama  # noqa: F401
