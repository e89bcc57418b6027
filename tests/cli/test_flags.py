import random

import typer.main

from dynlint.cli.check import app
from dynlint.cli.flags import FLAGS, read_plain


def test_the_quick_reader_agrees_with_typer_or_declines():
    command = typer.main.get_command(app)
    flags = [f"--{flag.name}" for flag in FLAGS]
    others = [
        "--no-dynamic",
        "--no-fix",
        "--",
        "-",
        "-q",
        "-j",
        "-j2",
        "-qV",
        "--jobs=3",
        "--fix=1",
    ]
    values = ["a.py", "b=c", "2", "0", "-1", "", " x ", "--select=A,B", "--mode=", "--select=-"]
    rng = random.Random(0)
    read = 0
    for _ in range(600):
        line = [rng.choice(rng.choice([flags, others, values])) for _ in range(rng.randrange(6))]
        if (quick := read_plain(line)) is not None:
            read += 1
            slow = command.make_context("dynlint", list(line)).params
            lists = {
                key: list(v) or None for key, v in slow.items() if isinstance(v, (tuple, list))
            }
            assert quick == {**slow, **lists}, line
    assert 100 < read < 600


def test_the_hook_s_command_line_is_read_quickly():
    values = read_plain(["--force-exclude", "--follow-calls", "a.py", "--select", "DYN1", "b.py"])
    assert (values["paths"], values["select"]) == (["a.py", "b.py"], ["DYN1"])
