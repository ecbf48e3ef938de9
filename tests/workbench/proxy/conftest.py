import pytest

from tests.support.model_server import server  # noqa: F401
from tests.support.proxy import running_proxy


@pytest.fixture
def proxy(quick):
    quick.configure(expansion_weight=0)
    with running_proxy(quick) as running:
        yield running
