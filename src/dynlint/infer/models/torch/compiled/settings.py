"""The state that a program puts torch in: Dynamo's flags, gradients and the device."""

from __future__ import annotations

import ast
from collections.abc import Hashable

from dynlint.infer.domain.lattice import known_bool, truth
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    STR,
    TRUE,
    Arguments,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Partial,
    Scalar,
    Seq,
    Switch,
    Value,
    Wrapped,
    constant,
    held_by,
    options_of,
)
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch import modes, precision
from dynlint.infer.models.torch.compiled import variables
from dynlint.torchdb.tables import kinds, names

MODEL = LibraryModel(concrete_only=True)
CONFIGS = ("torch._dynamo.config", "torch.compiler.config", "torch._functorch.config")
ENVIRONMENT = "os.environ"
PATCH = "a change of settings"
"""The `external` of a context manager that holds the new settings as its attributes."""
_OFF_CPU, _STANCE, _STRICT = "off the CPU", "stance", "errors on break"
_DISTRIBUTED = "distributed"
_FLAG = "flag "
_DISABLE, _OLD_DISABLE = "TORCH_COMPILE_DISABLE", "TORCHDYNAMO_DISABLE"
"""Unlike the other variables, the old one is read by each call of `torch.compile`."""
_VARIABLES = {
    "TORCHDYNAMO_CAPTURE_SCALAR_OUTPUTS": "capture_scalar_outputs",
    "TORCHDYNAMO_CAPTURE_DYNAMIC_OUTPUT_SHAPE_OPS": "capture_dynamic_output_shape_ops",
}
OLD_NAMES = {
    "ignore_logger_methods": "ignore_logging_functions",
    "cache_size_limit": "recompile_limit",
    "accumulated_cache_size_limit": "accumulated_recompile_limit",
}
_ACCELERATORS = ("cuda", "mps", "xpu", "hpu", "npu", "xla")


class Patched(Wrapped):
    """A function under a context manager that was used as its decorator."""

    __slots__ = ("patch",)

    def __init__(self, inner: Value, patch: Instance) -> None:
        super().__init__("patched", inner)
        self.patch = patch


def get(frame: Frame, key: str, otherwise: Value = NONE) -> Value:
    settings = frame.state.compilation.settings
    return otherwise if key in settings.maybe else settings.entries.get(key, otherwise)


def put(frame: Frame, key: str, value: Value | None) -> None:
    frame.state.heap.set(frame.state.compilation.settings, key, value)


def environment(frame: Frame) -> Dict:
    """`os.environ`. What the program doesn't set itself is taken to be unset."""
    settings = frame.state.compilation.settings
    if ENVIRONMENT not in settings.entries:
        given = frame.state.command.variables if frame.state.command else ()
        known: dict[str, Value] = {
            name: STR if text is None else Const(text) for name, text in given
        }
        settings.entries[ENVIRONMENT] = frame.mapping(known)
    table = settings.entries[ENVIRONMENT]
    assert type(table) is Dict
    table.born, table.maker = settings.born, ENVIRONMENT
    return table


def flag(frame: Frame, name: str) -> Value:
    key = _FLAG + OLD_NAMES.get(name, name)
    if key not in frame.state.compilation.settings.entries and name in names("dynamo-sets"):
        frame.state.compilation.settings.entries[key] = Seq("set", (), live=True)
    return frame.state.compilation.settings.entries.get(key) or Scalar(
        "bool", switch=Switch(name, False)
    )


def given_flag(frame: Frame, name: str) -> Value | None:
    """What the program has set a flag to, if it has."""
    return frame.state.compilation.settings.entries.get(_FLAG + name)


def is_set(frame: Frame, name: str, value: bool) -> bool:
    return get(frame, _FLAG + name) is known_bool(value)


def set_flag(frame: Frame, name: str, value: Value) -> None:
    variables.note_use(frame, environment(frame))
    put(frame, _FLAG + OLD_NAMES.get(name, name), value)


def flags(frame: Frame) -> frozenset[str]:
    """Those that are on, or may be: a script that can set one is taken to be run so."""
    given = environment(frame)
    found = {name for key, name in _VARIABLES.items() if variables.is_on(frame, given, key)}
    for key, value in frame.state.compilation.settings.entries.items():
        if (name := key.removeprefix(_FLAG)) == key:
            continue
        if any(type(option) is Seq for option in options_of(value)):
            found |= {f"{name}={getattr(each, 'name', '')}" for each in held_by(value)}
        else:
            found = found - {name} if truth(value) is False else found | {name}
    return frozenset(found)


def is_switched_off(frame: Frame) -> bool:
    given = environment(frame)
    is_disabled = variables.is_on(frame, given, _DISABLE) and _DISABLE not in given.maybe
    is_disabled |= (
        constant(given.entries.get(_OLD_DISABLE)) == "1" and _OLD_DISABLE not in given.maybe
    )
    is_eager = constant(get(frame, _STANCE)) == "force_eager"
    return is_disabled or is_eager or get(frame, f"{_FLAG}disable") is TRUE


def stance_limit(frame: Frame, graphs: int) -> int | None:
    """Under the stance "fail_on_recompile", the graphs made so far are all that there may be."""
    return graphs if constant(get(frame, _STANCE)) == "fail_on_recompile" else None


def guarded_state(frame: Frame) -> tuple[Hashable, ...]:
    """The part of torch's global state that every graph is guarded on. None isn't known."""
    usual = ((modes.GRADIENTS, TRUE), (modes.AUTOCAST, FALSE), (modes.INFERENCE, FALSE))
    maybe = frame.state.compilation.settings.maybe
    return tuple(None if key in maybe else constant(get(frame, key, value)) for key, value in usual)


def whole_state(frame: Frame) -> Hashable:
    """Equal for two calls only if all the settings that a trace could read are."""

    def described(value: Value) -> Hashable:
        held = containers.values_in(value) if isinstance(value, (Seq, Dict)) else [value]
        return tuple(each.key() for each in held)

    settings = frame.state.compilation.settings
    environment(frame)
    sets = {_FLAG + name for name in names("dynamo-sets")}
    return (
        frozenset(
            (k, d) for k, v in settings.entries.items() if (d := described(v)) or k not in sets
        ),
        settings.maybe,
        precision.made(frame),
    )


def errors_on_break(frame: Frame) -> bool:
    return get(frame, _STRICT) is TRUE


def _patch(frame: Frame, node: ast.AST, changes: dict[str, Value]) -> Instance:
    patch = Instance(None, PATCH, frame.origin(node), False)
    patch.attributes.update(changes)
    return patch


def enter(frame: Frame, patch: Instance) -> None:
    if patch.contents is None:
        entries = frame.state.compilation.settings.entries
        patch.contents = Dict({key: entries[key] for key in patch.attributes if key in entries})
    for key, value in patch.attributes.items():
        put(frame, key, value)
    if frame.is_traced and modes.INFERENCE in patch.attributes:
        put(frame, modes.ENTERED_INFERENCE, patch.attributes[modes.INFERENCE])


def leave(frame: Frame, patch: Instance) -> None:
    before, patch.contents = patch.contents, None
    if modes.INFERENCE in patch.attributes:
        put(frame, modes.ENTERED_INFERENCE, None)
    for key in patch.attributes:
        put(frame, key, before.entries.get(key) if type(before) is Dict else None)


def call_patch(frame: Frame, patch: Instance, name: str, arguments: Arguments) -> Value:
    if name == "__enter__":
        enter(frame, patch)
    elif name in ("__exit__", "__call__") and (name == "__exit__" or patch.contents):
        leave(frame, patch)
    return Patched(arguments.first, patch) if name == "__call__" else patch


@MODEL.on(*[f"{config}.patch" for config in CONFIGS], "torch._dynamo.patch_dynamo_config")
def _patch_flags(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    changes, first = dict(arguments.keywords), arguments.first
    if type(first) is Dict:
        changes.update(first.entries)
    elif type(constant(first)) is str:
        changes[constant(first)] = arguments.at(1)
    return _patch(frame, node, {_FLAG + OLD_NAMES.get(n, n): v for n, v in changes.items()})


@MODEL.on("torch.compiler.set_stance")
def _set_stance(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """It takes effect at once, and is undone only if it is then used as a context or decorator."""
    patch = _patch(frame, node, {_STANCE: arguments.get(0, "stance") or Const("default")})
    enter(frame, patch)
    return patch


@MODEL.on("torch._dynamo.error_on_graph_break")
def _error_on_break(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return _patch(frame, node, {_STRICT: arguments.at(0, "error_on_graph_break")})


@MODEL.on_any(lambda name: name in kinds("contexts"))
def _context(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value | None:
    is_off = kinds("contexts")[callee.name] == "no-grad" and arguments.get(0, "mode") is not FALSE
    changes: dict[str, Value] = {modes.GRADIENTS: FALSE} if is_off else {}
    if callee.name.endswith(("enable_grad", "set_grad_enabled")):
        changes[modes.GRADIENTS] = arguments.get(0, "mode") or TRUE
    if callee.name.endswith("inference_mode"):
        changes[modes.INFERENCE] = known_bool(is_off)
    if callee.name.endswith("autocast"):
        changes[modes.AUTOCAST] = arguments.keywords.get("enabled", TRUE)
    patch = _patch(frame, node, changes)
    if callee.name.endswith("set_grad_enabled"):  # it takes effect at once, with or without `with`
        enter(frame, patch)
    is_bare = isinstance(arguments.first, (Function, Wrapped, Partial))
    return Patched(arguments.first, patch) if is_bare else patch


@MODEL.on("torch.is_grad_enabled")
def _gradients(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    usual = Scalar("bool", switch=Switch("gradients", True)) if frame.is_for_any_user else TRUE
    return (
        get(frame, modes.GRADIENTS, usual)
        if modes.GRADIENTS not in frame.state.compilation.settings.maybe
        else usual
    )


@MODEL.on("torch.is_autocast_enabled")
def _autocast(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    """Only what the program has entered is known, since a framework may enter it unseen."""
    return TRUE if get(frame, modes.AUTOCAST) is TRUE and arguments.positional else None


def donates_buffers(frame: Frame) -> bool:
    return given_flag(frame, "donated_buffer") in (None, TRUE)


def lacks_gradients(frame: Frame) -> bool:
    return get(frame, modes.GRADIENTS) is FALSE


def note_call(frame: Frame, name: str, given: Arguments) -> None:
    """Of a library, by uncompiled code."""
    if "device" in given.keywords:
        note_device(frame, [given.keywords["device"]])
    if name in ("torch.set_default_dtype", "torch.set_default_tensor_type"):
        put(frame, modes.DEFAULT_DTYPE, given.first)
    if name.rpartition(".")[2] in names("starts-distributed"):
        frame.state.compilation.settings.entries[_DISTRIBUTED] = TRUE


def is_alone(frame: Frame) -> bool:
    """Whether a program that was followed from its start is certainly one process."""
    return (
        frame.state.imports.script is not None
        and _DISTRIBUTED not in frame.state.compilation.settings.entries
    )


def note_device(frame: Frame, values: list[Value]) -> None:
    """Uncompiled code that names an accelerator may have put anything on it."""
    for value in values:
        for option in options_of(value):
            if str(constant(option, "")).startswith(_ACCELERATORS):
                leave_cpu(frame)


def leave_cpu(frame: Frame) -> None:
    frame.state.compilation.settings.entries[_OFF_CPU] = TRUE


def device_type(frame: Frame) -> Value:
    may_be_any = frame.is_for_any_user or _OFF_CPU in frame.state.compilation.settings.entries
    return Scalar("str", switch=Switch("the device", "cpu")) if may_be_any else Const("cpu")


def is_on(frame: Frame, kind: str) -> Value:
    if type(device_type(frame)) is Const:
        return known_bool(kind == "cpu")
    return Scalar("bool", switch=Switch("the device", kind == "cpu"))


def changed_flags(frame: Frame) -> list[str]:
    """The names of all Dynamo's flags that the program has set, to whatever value."""
    keys = frame.state.compilation.settings.entries
    return [key.removeprefix(_FLAG) for key in keys if key.startswith(_FLAG)]
