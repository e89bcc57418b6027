import pytest

from dynlint.infer.roots.flags import flags_set_by
from dynlint.semantic.module import Module
from dynlint.source.file import read_source

FLAG = "capture_scalar_outputs"
SET = f"torch._dynamo.config.{FLAG} = True"


def flags(source):
    data = f"import torch\n{source}\n".encode()
    return tuple(sorted(flags_set_by(Module(read_source("a.py", data)))))


@pytest.mark.parametrize(
    "source",
    [
        SET,
        f"print('#'); {SET}",
        f"torch.compiler.config.{FLAG} = True",
        f"import torch._dynamo as dynamo\ndynamo.config.{FLAG} = True",
        f"from torch._dynamo import config\nconfig.{FLAG} = True",
        f"from torch import _dynamo\nsettings = _dynamo.config\nsettings.{FLAG} = 1",
        f"if __name__ == '__main__':\n    {SET}",
        f"def main():\n    {SET}\nif __name__ == '__main__':\n    fire(main)",
        f"def main():\n    {SET}\nmain()",
        f"class Net:\n    def __init__(self):\n        {SET}",
    ],
)
def test_a_flag_that_is_switched_on_counts(source):
    assert flags(source) == (FLAG,)


@pytest.mark.parametrize(
    "source",
    [
        f"# {SET}",
        f"'''\n{SET}\n'''",
        SET.replace("True", "False"),
        SET.replace("True", "args.capture"),
        f"import torch._dynamo\nfrom settings import config\nconfig.{FLAG} = True",
        f"def enable_capture():\n    {SET}",
        f"def enable(pattern):\n    {SET}\n    re.compile(pattern)",
        f"def build(model):\n    {SET}\n    return torch.compile(model)",
    ],
)
def test_anything_else_does_not(source):
    assert flags(source) == ()


def test_each_function_added_to_a_logging_set_is_an_entry():
    assert flags(
        "from warnings import warn\nfrom torch._dynamo import config\n"
        "config.reorderable_logging_functions.add(print)\n"
        "config.reorderable_logging_functions |= {warn}\n"
        "config.ignore_logger_methods.update([logging.Logger.info])\n"
        "config.ignore_logging_functions = {logger.debug}"
    ) == (
        "ignore_logging_functions=logger.debug",
        "ignore_logging_functions=logging.Logger.info",
        "reorderable_logging_functions=print",
        "reorderable_logging_functions=warnings.warn",
    )
