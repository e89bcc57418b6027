import pytest


@pytest.fixture
def torch():
    """Real torch, with the flag that a rewritten file may set put back afterwards."""
    torch = pytest.importorskip("torch")
    import torch._inductor.config as inductor

    # Inductor then draws as eager code does.
    with torch._dynamo.config.patch(allow_rnn=False), inductor.patch(fallback_random=True):
        yield torch
