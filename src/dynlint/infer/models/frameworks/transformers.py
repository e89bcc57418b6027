"""How transformers and diffusers load a model, and how the `Trainer` compiles one."""

from __future__ import annotations

import ast
from collections.abc import Mapping

from dynlint.core.options import Request
from dynlint.infer.domain.lattice import truth
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Compiler, CompileSite
from dynlint.infer.domain.values import (
    NONE,
    Arguments,
    Class,
    Dict,
    External,
    Instance,
    Partial,
    Unknown,
    Value,
    unknown_in,
)
from dynlint.infer.eval.objects import attributes, classes, exposure, members, parameters
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.frameworks import listed
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.python import objects
from dynlint.infer.models.system import environment, paths, plain_data
from dynlint.infer.models.torch.compiled import compiling, wrappers
from dynlint.launch import checkpoints
from dynlint.launch.outcomes import NotUnderstood, Refused
from dynlint.source import disk

MODEL = LibraryModel()
_ASKS_TO_COMPILE = ("torch_compile", "torch_compile_backend", "torch_compile_mode")
_IMPLEMENTATIONS = ("attn_implementation", "experts_implementation")
_UNREAD_LOADER = "huggingface_hub.from_pretrained"
_OF_THE_FILE = (
    "model_type",
    "transformers_version",
    "_class_name",
    "_diffusers_version",
    "_name_or_path",
)
_CACHE_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME", "HOME")


@MODEL.on(
    "transformers.PreTrainedConfig.from_pretrained", "transformers.PretrainedConfig.from_pretrained"
)
def _load_config(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    options = _settings_of(_saved_config(frame, arguments, node), arguments.keywords)
    return frame.call(arguments.first, options, node)


@MODEL.on("transformers.PreTrainedModel.from_pretrained")
def _load_model(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    cls, given = arguments.first, arguments.keywords
    config, left = given.get("config"), _settings_of(NONE, given).keywords
    if type(config) is not Instance:
        made_by = _config_class(frame, cls) if type(cls) is Class else None
        if made_by is None:
            return frame.unknown(Why.CHOICE, node, "from_pretrained")
        own = _own_keywords(frame, cls)
        overrides = {key: left.pop(key) for key in list(left) if key not in own}
        config = frame.call(
            made_by, _settings_of(_saved_config(frame, arguments, node), overrides), node
        )
    for name in _IMPLEMENTATIONS:
        if name in given or config is not given.get("config"):
            attributes.put(frame, config, f"_{name}", given.get(name, NONE), node)
    model = frame.call(cls, Arguments([config, *arguments.positional[2:]], left), node)
    if given.get("quantization_config", NONE) is not NONE:  # its layers are replaced
        exposure.expose(frame, Arguments([model]), node, "quantization_config")
    return _for_inference(frame, model, node)


def _own_keywords(frame: Frame, cls: Value) -> list[str]:
    initialiser = (
        wrappers.innermost(members.member(frame, cls.mro, "__init__") or NONE)
        if type(cls) is Class
        else None
    )
    return (
        [name for name, _, _ in parameters.signature_of(initialiser).parameters]
        if initialiser
        else []
    )


def _config_class(frame: Frame, cls: Class) -> Class | None:
    for ancestor in cls.mro:
        for statement, _ in (
            *ancestor.bindings.of("config_class"),
            *ancestor.bindings.of("config"),
        ):
            named = getattr(statement, "value", None) or getattr(statement, "annotation", None)
            found = named and members.body_frame(frame, ancestor, statement.lineno).evaluate(named)
            if type(found) is Class:
                return found
    return None


@MODEL.on("diffusers.ModelMixin.from_pretrained")
def _load_diffusion_model(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    options = _settings_of(_saved_config(frame, arguments, node), arguments.keywords)
    return _for_inference(frame, frame.call(arguments.first, options, node), node)


@MODEL.on("huggingface_hub.strict")
def _only_validate(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """It checks the types of a config's fields, which takes many steps and can only raise."""
    return arguments.get(0) or External("functools.update_wrapper")


def _for_inference(frame: Frame, model: Value, node: ast.AST) -> Value:
    frame.call(frame.attribute(model, "eval", node), Arguments(), node)
    return model


@MODEL.on("transformers._BaseAutoModelClass.from_pretrained")
def _load_any_model(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    config = arguments.keywords.get("config", NONE)
    if config is NONE:
        config = _load_any_config(frame, arguments, node)
    if type(config) is not Instance:
        return Unknown(Why.CHOICE, config.origin or frame.origin(node), "from_pretrained")
    chosen = {name: value for name, value in arguments.keywords.items() if name in _IMPLEMENTATIONS}
    build = frame.attribute(arguments.first, "from_config", node)
    return _for_inference(frame, frame.call(build, Arguments([config], chosen), node), node)


@MODEL.on("transformers.AutoConfig.from_pretrained")
def _load_any_config(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """Only the checkpoint knows its class."""
    saved = _saved_config(frame, arguments, node)
    if type(saved) is not Dict or "model_type" not in saved.entries or "auto_map" in saved.entries:
        return Unknown(Why.CHOICE, saved.origin or frame.origin(node), "from_pretrained")
    maker = environment.locate(frame, "transformers.AutoConfig.for_model", node)
    return frame.call(
        maker, _settings_of(saved, arguments.keywords).after(saved.entries["model_type"]), node
    )


def _is_unread(name: str, ending: str) -> bool:
    return name.startswith(("transformers.", "trl.")) and name.endswith(ending)


@MODEL.on_any(lambda name: _is_unread(name, "TrainingArguments"))
def _training_arguments(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value:
    made = Instance(None, "", frame.origin(node), False)
    made.attributes.update(given.keywords)
    made.is_exact_class = False
    return made


@MODEL.on_any(lambda name: _is_unread(name, "Trainer"))
def _trainer(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> None:
    _compile_for_training(frame, given)


@MODEL.on("transformers.Trainer.__init__")
def _initialise_trainer(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    trainer, given = arguments.first, arguments.without_first()
    _compile_for_training(frame, given)
    if type(trainer) is Instance:
        trainer.is_exact_class = False
        trainer.attributes.update(model=given.at(0, "model"), args=given.at(1, "args"))
    return NONE


@MODEL.on(
    "transformers.Trainer.train", "transformers.Trainer.evaluate", "transformers.Trainer.predict"
)
def _run_trainer(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return frame.unknown(Why.PLAIN, node)


def _compile_for_training(frame: Frame, given: Arguments) -> None:
    """The site is where the arguments are made, as that is the line that asks."""
    model, options = given.get(0, "model"), given.get(1, "args")
    if model and type(options) is Instance and options.origin:
        asked = [options.attributes.get(name, NONE) for name in _ASKS_TO_COMPILE]
        if any(truth(value) is not False for value in asked):
            if type(model) is Instance:
                frame.call(
                    frame.attribute(model, "train", options.origin[1]),
                    Arguments(),
                    options.origin[1],
                )
            compiling.offer(
                frame, Compiler(Request("compile"), model, CompileSite(*options.origin[:2]))
            )


@MODEL.on_inherited
def _inherited(frame: Frame, owner: Instance | Class, name: str, node: ast.AST) -> Value | None:
    """Hub libraries give their classes these, whether or not they are installed here."""
    if (
        type(owner) is Class
        and name == "from_pretrained"
        and objects.from_unseen_base(frame, owner, name, node)
    ):
        return Partial(External(_UNREAD_LOADER), Arguments([owner]))
    if (
        name == "_gradient_checkpointing_func"
        and type(owner) is Instance
        and owner.is_shared
        and not frame.state.by_default
    ):
        return External("torch.utils.checkpoint.checkpoint")
    return None


@MODEL.on(_UNREAD_LOADER)
def _load_unread(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    return (
        classes.default_instance(frame, arguments.first) if type(arguments.first) is Class else None
    )


def _saved_config(
    frame: Frame, given: Arguments, node: ast.AST, file: str = "config.json"
) -> Value:
    """What the checkpoint's config holds, if it is on this machine."""
    name = paths.text_of(given.get(1, "pretrained_model_name_or_path"))
    if name is None:
        return unknown_in(given.get(1)) or plain_data.unread_config(
            frame, node, "the checkpoint's name isn't known; give it with --command"
        )
    options = {
        key: text
        for key in ("subfolder", "revision", "cache_dir")
        if (text := paths.text_of(given.keywords.get(key)))
    }
    machine = {each: text for each in _CACHE_VARIABLES if (text := disk.variable(each))}
    try:
        saved = checkpoints.load_config(
            name, plain_data.context_of(frame), machine, file=file, **options
        )
    except (NotUnderstood, Refused) as error:
        return plain_data.unread_config(frame, node, error)
    return plain_data.to_value(frame, saved, node)


def _settings_of(saved: Value, given: Mapping[str, Value]) -> Arguments:
    """With no saved settings at hand, each is an option that has its default."""
    known = (
        {key: held for key, held in saved.entries.items() if key not in _OF_THE_FILE}
        if type(saved) is Dict
        else {}
    )
    own = {key: held for key, held in given.items() if key not in listed.names("loader-keywords")}
    return Arguments([], known | own, open=type(saved) is not Dict)
