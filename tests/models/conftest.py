from tests.support.model_server import server  # noqa: F401
