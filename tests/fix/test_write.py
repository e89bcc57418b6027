import errno
import os
import stat

import pytest

from dynlint.fix.change import Change
from dynlint.fix.write import write_change, write_together

CHANGE = Change(b"old\r\n", b"new\r\n")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "m.py"
    path.write_bytes(CHANGE.before)
    yield path
    assert not list(tmp_path.glob(".*")), "a draft was left behind"


@pytest.mark.parametrize("mode", [0o755, 0o640, 0o666])
def test_the_mode_stays_and_the_time_moves_on(file, mode):
    file.chmod(mode)
    os.utime(file, (1000, 1000))
    assert write_change(str(file), CHANGE) is None
    assert file.read_bytes() == CHANGE.after
    assert stat.S_IMODE(file.stat().st_mode) == mode
    assert file.stat().st_mtime > 1000


@pytest.mark.skipif(os.geteuid() != 0, reason="only the superuser can give a file away")
def test_the_owner_stays(file):
    os.chown(file, 1234, 5678)
    write_change(str(file), CHANGE)
    assert (file.read_bytes(), file.stat().st_uid, file.stat().st_gid) == (CHANGE.after, 1234, 5678)


def test_a_link_stays_a_link(file):
    link = file.with_name("link.py")
    link.symlink_to(file.name)
    assert write_change(str(link), CHANGE) is None
    assert link.is_symlink()
    assert file.read_bytes() == CHANGE.after


def test_a_file_that_changed_meanwhile_is_left_alone(file):
    file.write_bytes(b"mine\n")
    assert "changed on disk" in write_change(str(file), CHANGE)
    assert file.read_bytes() == b"mine\n"


def test_a_file_that_another_run_has_fixed_is_no_problem(file):
    file.write_bytes(CHANGE.after)
    assert write_change(str(file), CHANGE) is None


def test_a_deleted_file_is_not_brought_back(file):
    file.unlink()
    assert write_change(str(file), CHANGE).startswith(f"{file}: not written: No such file")
    assert not file.exists()


def test_a_read_only_file_is_left_alone(file):
    file.chmod(0o444)
    assert "read-only" in write_change(str(file), CHANGE)
    assert file.read_bytes() == CHANGE.before


def test_a_full_disk_or_an_interrupt_leaves_the_old_file_whole(file, monkeypatch):
    errors = [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")]

    def fail(_):
        raise errors.pop()

    monkeypatch.setattr(os, "fsync", fail)
    assert write_change(str(file), CHANGE) == f"{file}: not written: No space left"
    with pytest.raises(KeyboardInterrupt):
        write_change(str(file), CHANGE)
    assert file.read_bytes() == CHANGE.before


def test_files_that_go_together_are_put_back_if_one_cannot_be_written(file):
    other = file.with_name("other.py")
    other.write_bytes(b"edited meanwhile")
    (problem,) = write_together({str(file): CHANGE, str(other): CHANGE})
    assert "changed on disk" in problem
    assert (file.read_bytes(), other.read_bytes()) == (CHANGE.before, b"edited meanwhile")
