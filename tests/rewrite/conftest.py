import pytest


@pytest.fixture
def torch():
    """Real torch, with the flag that a rewritten file may set put back afterwards."""
    torch = pytest.importorskip("torch")
    with torch._dynamo.config.patch(allow_rnn=False):
        yield torch
