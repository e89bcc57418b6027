import os

import pytest

from dynlint.project.imports.pyenv import is_shims_folder


@pytest.fixture(autouse=True, scope="session")
def no_active_environment():
    """What is installed beside the tests must not decide what they find."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "PRE_COMMIT"):
            patch.delenv(name, raising=False)
        patch.delenv("COLUMNS", raising=False)
        folders = os.environ["PATH"].split(os.pathsep)
        patch.setenv("PATH", os.pathsep.join(x for x in folders if not is_shims_folder(x)))
        patch.setenv("PYTHONUSERBASE", os.devnull)
        yield
