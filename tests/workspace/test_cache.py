import os
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from dynlint.core.findings import Analysis, InternalError
from dynlint.core.options import AnalysisOptions
from dynlint.project.root import Project
from dynlint.source import disk
from dynlint.workspace.cache import files as cache_files
from dynlint.workspace.cache import store as cache_store
from dynlint.workspace.cache.files import FileStates
from dynlint.workspace.cache.store import Store
from dynlint.workspace.cache.units import UnitCache
from dynlint.workspace.tasks import Result, Task
from tests.semantic.trees import write_tree
from tests.workspace.samples import ANALYSIS, FINDING

DEFAULTS = AnalysisOptions()


class Unit:
    """`model.py`, which read `helper.py` and looked for `absent.py`. Each call is one run."""

    def __init__(self, root):
        write_tree(root, {"model.py": "m = 1", "helper.py": "h = 1"})
        self.root = root
        self.path = str(root / "model.py")

    @contextmanager
    def run(self, version="1", options=DEFAULTS, overridden=()):
        texts = dict.fromkeys(overridden, b"unsaved = 1")
        with closing(Store(str(self.root / "cache"))) as store, disk.overlaid(texts):
            states = FileStates(store, str(self.root), frozenset(texts))
            yield UnitCache(store, states, version, Project(str(self.root)), options)
            store.commit()

    def save(self, analysis=ANALYSIS, meanwhile=lambda: None, **key):
        with self.run(**key) as cache:
            with disk.recording() as looks:
                disk.read(self.path, 100)
                disk.read(str(self.root / "helper.py"), 100)
                disk.exists(str(self.root / "absent.py"))
                disk.glob(str(self.root), "*.so")
            meanwhile()
            cache.save(Task(self.path), Result(analysis, frozenset(looks)))

    def load(self, **key):
        with self.run(**key) as cache:
            return cache.load(Task(self.path))

    @property
    def database(self):
        return next((self.root / "cache").glob("*.sqlite"))


@pytest.fixture
def unit(tmp_path):
    return Unit(tmp_path)


CHANGES = {
    "edit": lambda root: (root / "helper.py").write_text("h = 2"),
    "delete": lambda root: (root / "helper.py").unlink(),
    "create": lambda root: (root / "absent.py").touch(),
    "create-folder": lambda root: (root / "absent.py").mkdir(),
    "create-match": lambda root: (root / "fused.so").touch(),
}


def test_a_result_comes_back_exactly(unit):
    assert all(value != FINDING._field_defaults.get(f) for f, value in FINDING._asdict().items())
    unit.save()
    assert repr(unit.load()) == repr(ANALYSIS)


def test_touching_a_file_or_adding_a_stranger_keeps_the_result(unit):
    unit.save()
    os.utime(unit.root / "helper.py", (1, 1))
    (unit.root / "stranger.py").touch()
    assert unit.load() == ANALYSIS


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_to_anything_looked_at_is_a_miss(unit, change):
    unit.save()
    CHANGES[change](unit.root)
    assert unit.load() is None


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_during_analysis_is_not_taken_for_what_was_analysed(unit, change):
    unit.save(meanwhile=lambda: CHANGES[change](unit.root))
    assert unit.load() is None


def test_an_edit_within_one_clock_tick_is_seen(unit, monkeypatch):
    stamps = {path: cache_files.stamp_of(path) for path in map(str, unit.root.iterdir())}
    real = cache_files.stamp_of
    monkeypatch.setattr(cache_files, "stamp_of", lambda path: stamps.get(path) or real(path))
    monkeypatch.setattr(cache_files, "TICK_NANOSECONDS", 10**12)
    unit.save()
    assert unit.load() == ANALYSIS
    CHANGES["edit"](unit.root)
    assert unit.load() is None


def test_settled_files_are_not_read_again(unit, monkeypatch):
    monkeypatch.setattr(cache_files, "TICK_NANOSECONDS", -(10**12))
    unit.save()
    monkeypatch.delattr(cache_files, "_digest_file")
    assert unit.load() == ANALYSIS


def test_other_settings_code_or_unsaved_text_are_a_miss(unit):
    unit.save()
    assert unit.load(version="2") is None
    assert unit.load(options=AnalysisOptions(dynamic=True)) is None
    assert unit.load(overridden=[str(unit.root / "helper.py")]) is None
    assert unit.load(overridden=[str(unit.root / "stranger.py")]) == ANALYSIS


def test_errors_and_results_for_unsaved_text_are_not_kept(unit):
    unit.save(Analysis(errors=(InternalError(unit.path, "fault"),)))
    unit.save(overridden=[unit.path])
    assert unit.load() is None


def test_old_settings_are_pruned(unit):
    for version in range(12):
        unit.save(version=str(version))
    assert unit.load(version="0") is None
    assert unit.load(version="11") == unit.load(version="6") == ANALYSIS


@pytest.mark.parametrize("seed", range(30))
def test_damage_never_gives_a_wrong_result_and_heals(unit, seed):
    unit.save()
    rng = random.Random(seed)
    data = bytearray(unit.database.read_bytes())
    if seed % 3 == 0:
        del data[rng.randrange(len(data)) if seed else 0 :]
    else:
        used = [index for index, byte in enumerate(data) if byte]
        for index in rng.sample(used, rng.choice([1, 5, 100])):
            data[index] = rng.randrange(256)
    unit.database.write_bytes(data)
    for _ in range(2):  # SQLite may notice a damaged index only when it reads the new row
        assert unit.load() in (None, ANALYSIS)
        unit.save()
    assert unit.load() == ANALYSIS


def test_concurrent_runs_all_succeed(unit):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: unit.save(version=str(number)), range(4)))
    assert [unit.load(version=str(number)) for number in range(4)] == [ANALYSIS] * 4


def test_a_cache_that_cannot_be_written_is_still_read_and_is_kept(unit, monkeypatch):
    unit.save()
    monkeypatch.setattr(cache_store, "_LOCK_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(unit.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        unit.save(version="2")
        assert (unit.load(), unit.load(version="2")) == (ANALYSIS, None)


def test_a_folder_that_cannot_be_made_means_no_cache(unit):
    (unit.root / "cache").write_text("a file")
    unit.save()
    assert unit.load() is None


def test_the_cache_ignores_itself_but_not_a_folder_of_the_users(unit, tmp_path_factory):
    unit.save()
    assert "*" in (unit.root / "cache/.gitignore").read_text().split()
    shared = Unit(tmp_path_factory.mktemp("shared"))
    write_tree(shared.root, {"cache/notes.txt": ""})
    shared.save()
    assert shared.load() == ANALYSIS
    assert not (shared.root / "cache/.gitignore").exists()


def test_a_joint_state_follows_the_content_of_its_files(tmp_path, monkeypatch):
    monkeypatch.setattr(cache_files, "TICK_NANOSECONDS", -(10**12))

    def state_with(text):
        write_tree(tmp_path, {"a.py": "a = 1", "b.py": text})
        with closing(Store(str(tmp_path / "cache"))) as store:
            paths = [str(tmp_path / name) for name in ("a.py", "b.py")]
            state = FileStates(store, str(tmp_path)).joint_state("code", paths)
            store.commit()
        return state

    assert state_with("b = 1") == state_with("b = 1") != state_with("b = 22")
