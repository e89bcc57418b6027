import pytest


@pytest.fixture(autouse=True, scope="session")
def no_active_environment():
    """What is installed beside the tests must not decide what they find."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "PRE_COMMIT"):
            patch.delenv(name, raising=False)
        yield
