import os
import subprocess
import sys
from itertools import groupby

import pytest

from dynlint.workspace.parallel.schedule import usable_cores, worker_count
from dynlint.workspace.parallel.workers import Crash, map_in_workers
from tests.workspace.jobs import make_job, make_nothing

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def test_every_item_is_answered_and_neighbours_share_a_worker():
    answers = dict(map_in_workers(make_job, range(400), 2))
    assert sorted(answers) == list(range(400))
    assert os.getpid() not in answers.values()
    assert len(list(groupby(answers[item] for item in range(400)))) < 40


def test_a_crash_costs_only_its_own_item():
    answers = dict(map_in_workers(make_job, ["print", "die", "after"], 1))
    assert answers["die"] == Crash("the worker process died")
    assert {type(answers["print"]), type(answers["after"])} == {int}


def test_a_worker_that_cannot_set_up_says_why():
    assert dict(map_in_workers(make_nothing, [1], 2)) == {1: Crash("ImportError: no such rule")}


def test_workers_do_not_import_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "queue.py").write_text("raise SystemExit(9)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    assert isinstance(dict(map_in_workers(make_job, [1], 1))[1], int)


@posix
def test_stopping_early_ends_a_busy_worker():
    answers = map_in_workers(make_job, ["first", "hang"], 1)
    _, worker = next(answers)
    answers.close()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


@posix
def test_a_busy_worker_does_not_outlive_a_killed_parent():
    script = (
        "import os, sys; sys.path[:] = sys.argv[1:]\n"
        "from dynlint.workspace.parallel.workers import map_in_workers\n"
        "from tests.workspace.jobs import make_job\n"
        "for _ in map_in_workers(make_job, ['first', 'hang'], 1): os.kill(os.getpid(), 9)"
    )
    # The worker shares this pipe, so reading to its end waits for the worker too.
    done = subprocess.run(
        [sys.executable, "-c", script, *sys.path], capture_output=True, timeout=60
    )
    assert done.returncode == -9 and b"Traceback" not in done.stderr


def test_small_runs_use_no_workers_unless_asked():
    assert worker_count(None, [10_000] * 20) == 1
    assert worker_count(None, [10_000_000] * 1000) == usable_cores()
    assert worker_count(4, [10] * 3) == 3
