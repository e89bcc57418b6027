import os
import random
import subprocess
import sys

import pytest

from dynlint.fix.change import Change
from dynlint.fix.diff import unified_diff


def assert_git_applies(folder, by_name):
    changes = {str(folder / name): change for name, change in by_name.items()}
    for name, change in by_name.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(change.before)
    git("apply", "--whitespace=nowarn", cwd=folder, input=unified_diff(changes, str(folder)))
    for name, change in by_name.items():
        assert (folder / name).read_bytes() == change.after


def git(*args, **options):
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *args], check=True, env=environment, **options)


def test_a_patch_is_as_small_as_it_can_be():
    before = b"".join(b"line %d\n" % i for i in range(1, 10)) + b"end"
    after = b"import a\n" + before.replace(b"end", b"last")
    expected = b"""\
--- a/pkg/m.py
+++ b/pkg/m.py
@@ -1,3 +1,4 @@
+import a
 line 1
 line 2
 line 3
@@ -7,4 +8,4 @@
 line 7
 line 8
 line 9
-end
\\ No newline at end of file
+last
\\ No newline at end of file
"""
    changes = {"/p/pkg/m.py": Change(before, after), "/p/same.py": Change(b"a", b"a")}
    assert unified_diff(changes, "/p") == expected


def test_git_applies_random_changes_to_any_bytes(tmp_path):
    rng = random.Random(0)
    common = [b"\n", b"a\n", b"a\r\n", b"b\r", b"\xe9\x87\x90\n", b"\x0c\n", b"-- a/x\n", b"\\ c\n"]

    def lines(count):
        return [rng.choice([*common, *[b"%d\n" % rng.randrange(60)] * 8]) for _ in range(count)]

    changes = {}
    for number in range(200):
        old = [*lines(rng.randrange(1, 40)), rng.choice([b"", b"end"])]
        new = list(old)
        for _ in range(rng.randrange(1, 5)):
            at = rng.randrange(len(new) + 1)
            new[at : at + rng.randrange(3)] = lines(rng.randrange(3))
        changes[f"m{number}.py"] = Change(b"".join(old), b"".join(new) or b"\n")
    assert_git_applies(tmp_path, changes)


def test_git_applies_a_patch_to_oddly_named_files(tmp_path):
    names = ["my models/a b.py", "é模.py", 'q"\\.py', "two\nlines\t.py", "-m.py", "\x1b[2J.py"]
    if sys.platform == "linux":
        names.append(os.fsdecode(b"caf\xe9.py"))
    assert_git_applies(tmp_path, dict.fromkeys(names, Change(b"a\n", b"b\n")))


@pytest.mark.parametrize("folder", [".", "below"])
def test_git_applies_a_patch_where_it_was_made(tmp_path, folder):
    git("init", "--quiet", cwd=tmp_path)
    assert_git_applies(tmp_path / folder, {"m.py": Change(b"a\r\n", b"b\r\n")})


def test_a_patch_names_a_links_target(tmp_path):
    (tmp_path / "link.py").symlink_to("real.py")
    patch = unified_diff({str(tmp_path / "link.py"): Change(b"a\n", b"b\n")}, str(tmp_path))
    assert patch.startswith(b"--- a/real.py\n")
