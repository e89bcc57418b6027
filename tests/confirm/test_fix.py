"""`dynlint confirm --fix` around a child that logs and stores as the probe does, without torch."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from dynlint.cli.main import run
from dynlint.confirm import trials

MODEL = """\
import torch


class Net(torch.nn.Module):
    def forward(self, x):
        print("first")
        x = x + 1
        print("second")
        x = x + 1
        print("third")
        if self.training:
            print("unreached")
        return x
"""
# It "traces" the model's lines, and its number depends on which of them have been rewritten.
CHILD = """
import array, json, linecache, logging, os, random, sys, time, types
sys.modules["torch"] = torch = types.SimpleNamespace(__version__="2.13.0")
torch.nn = types.SimpleNamespace(Module=object)
sys.modules["torch._dynamo.convert_frame"] = types.SimpleNamespace()
path = os.path.abspath("model.py")
{load}
lines = linecache.getlines(path)
guarded = [b.split('"')[1] for a, b in zip(lines, lines[1:]) if "is_compiling" in a]
def log(artifact, text):
    logging.getLogger(f"torch._dynamo.symbolic_convert.__{{artifact}}").debug("%s", text)
for row, line in enumerate(lines, 1):
    if "print" in line and "unreached" not in line and line.split('"')[1] not in guarded:
        log("trace_source", f"TRACE starts_line {{path}}:{{row}} in f\\n{{line}}")
        log("graph_breaks", f"Graph break in user code at {{path}}:{{row}}\\nReason: print")
log("trace_source", f"TRACE starts_line {{path}}:{{len(lines)}} in f\\n{{lines[-1]}}")
value = random.random()
{body}
open("saved", "w").write(" ".join(guarded))
stem = os.path.join(os.environ["PYTHONPATH"].split(os.pathsep)[0], "1")
open(stem + ".data", "wb").write(array.array("d", [value]).tobytes())
fields = dict(key="result", start=0, size=8, epsilon=1e-7, rank="", time=0)
open(stem + ".index", "w").write(json.dumps(fields))
"""


@pytest.fixture
def model(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text("[tool.dynlint]\npython = 'none'\n")
    (tmp_path / "model.py").write_text(MODEL)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return tmp_path / "model.py"


def command(body="", load="import model"):
    return ["--", sys.executable, "-c", CHILD.format(body=body, load=load)]


def fates(*arguments):
    assert run(["confirm", "--fix", "--output-format", "json", "-o", "out.json", *arguments]) == 0
    rewrites = json.loads(Path("out.json").read_text())["rewrites"]
    return {each["row"]: (each["status"], each["reason"]) for each in rewrites}


def test_what_the_run_reaches_is_applied_and_the_breaks_are_counted(model, capfd):
    assert run(["confirm", "--fix", "--fail-on-break", *command("print('shown once')")]) == 0
    out, err = capfd.readouterr()
    assert out == "shown once\n"
    assert "Breaks before:\n  model.py:6: print-call\n" in err
    assert "model.py:12: print-call" in err.partition("could not test them:")[2]
    assert err.endswith("3 breaks before, 0 after. Applied 3 of 4 rewrites under torch 2.13.0.\n")
    assert model.read_text().count("is_compiling") == 3
    assert not (model.parent / "__pycache__").exists()


@pytest.mark.parametrize(
    ("harm", "reason"),
    [
        ("value = 2.5", "result went from 0.8444219 to 2.5"),
        ("sys.exit('no such key')", "the command exited 1: no such key"),
    ],
)
def test_a_harmful_rewrite_is_found_by_halving(model, harm, reason):
    found = fates(*command(f"if 'third' in guarded: {harm}"))
    assert [found[row] for row in (6, 8, 10)] == [("kept", None)] * 2 + [("harmful", reason)]
    assert model.read_text().count("is_compiling") == 2
    assert Path("saved").read_text() == "first second"


def test_of_two_that_harm_only_together_one_is_kept(model):
    found = fates(*command("if {'first', 'third'} <= set(guarded): value = 0.0"))
    assert [found[row][0] for row in (6, 8, 10)] == ["kept", "kept", "harmful"]


def test_a_break_that_is_left_fails_the_gate(model):
    harm = command("value += len(guarded)")
    assert run(["confirm", "--fix", "--fail-on-break", *harm]) == 1
    assert model.read_text() == MODEL


def test_a_run_that_hangs_is_ended(model, monkeypatch):
    monkeypatch.setattr(trials, "_LEAST_PATIENCE", 0.5)
    monkeypatch.setattr(trials, "_SLOWEST", 0)
    first = trials.Trials(command("if guarded: time.sleep(600)")[1:], model.parent)
    trial = first.run({str(model): MODEL.replace("(self, x):", "(is_compiling):").encode()})
    assert trial.harm.startswith("the command had not ended after")


def test_nothing_is_proved_if_the_command_takes_over_the_tracer(model):
    found = fates(*command("sys.settrace(lambda *_: None)"))
    assert found[6][0] == "untested" and "a tracer of its own" in found[6][1]
    assert model.read_text() == MODEL


def test_a_copy_that_the_command_never_loads_proves_nothing(model):
    found = fates(*command(load="exec(open(path).read())"))
    assert {status for status, _ in found.values()} == {"untested"}
    assert model.read_text() == MODEL


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ("sys.exit(7)", 7, "the command exited 7 on the code as it is"),
        ("value = random.SystemRandom().random()", 2, "the command is not repeatable"),
        ("sys.exit()", 2, "no call of a torch.compile model gave numbers"),
    ],
)
def test_nothing_changes_without_a_sound_first_run(model, capfd, body, status, said):
    assert run(["confirm", "--fix", *command(body)]) == status
    assert said in capfd.readouterr().err
    assert model.read_text() == MODEL


def test_an_edit_made_during_the_runs_is_not_lost(model, capfd):
    assert run(["confirm", "--fix", *command("if guarded: open(path, 'a').write('# mine')")]) == 2
    assert "changed on disk" in capfd.readouterr().err
    assert model.read_text().startswith(f"{MODEL}# mine")


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupt_ends_the_command_and_changes_nothing(model, name):
    body = f"""if guarded:
    import signal
    open("pid", "w").write(str(os.getpid())); os.kill(os.getppid(), signal.{name}); time.sleep(600)
"""
    done = subprocess.run(
        [sys.executable, "-m", "dynlint", "confirm", "--fix", *command(body)],
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert done.returncode == 128 + getattr(signal, name)
    assert model.read_text() == MODEL
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


@pytest.mark.parametrize(
    "arguments",
    [
        ["tool.py"],
        ["-m", "tool"],
        ["-c", "import runpy; runpy.run_path('tool.py', run_name='__main__')"],
    ],
)
def test_a_copy_runs_under_the_files_own_name(model, arguments):
    tool = model.with_name("tool.py")
    tool.write_text("")
    copy = b"""import inspect, os, sys
def this(): pass
assert "pass" in inspect.getsource(this)
sys.exit(f"{__name__} {os.path.basename(__file__)} {sys.argv[1:]}")
"""
    trial = trials.Trials([sys.executable, *arguments, "-v"], model.parent).run({str(tool): copy})
    assert trial.harm == "the command exited 1: __main__ tool.py ['-v']"
    assert not trial.unloaded
