import pytest

from dynlint.launch.context import Context


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def write(root):
    def write(files):
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


@pytest.fixture
def context(root):
    return Context(str(root), str(root), {}, ["train.py"])
