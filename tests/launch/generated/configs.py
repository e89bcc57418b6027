"""Cases for Hydra and OmegaConf."""

import copy
import os

import yaml

from dynlint.launch.configs import hydra, interpolation, overrides, trees
from dynlint.launch.configs.interpolation import Resolvers
from dynlint.launch.configs.structured import structured, to_object
from dynlint.launch.outcomes import Refused, Unknown
from tests.launch.binding import record
from tests.launch.generated import schemas
from tests.launch.generated.cases import VARIABLES, Case
from tests.launch.generated.signatures import as_yaml, nested

GROUPS = ["model", "data", "model/head", "debug"]
HEADERS = ["_global_", "_global_", "model", "extra.deep", "_global_.data", "_group_", "a._name_"]
PACKAGES = ["_global_", "_here_", "other", "_global_.model", "a.b"]
VALUE_OVERRIDES = [
    "top=5",
    "model.v=[1,2]",
    "+model.new={a:1}",
    "++model.v=x",
    "++fresh.a.b=null",
    "+fresh=1",
    "~top",
    "~model.v",
    "+top=1",
    "model={v:0}",
    "hydra.run.dir=.",
    "hydra/job_logging=disabled",
    "nothing=1",
]


def hydra_case(dice):
    configs, store, is_legacy = {}, {}, dice.chance(0.25)

    def entry(group, written):
        option = dice.pick(["a", "b"] * 12 + [None, ["a", "b"], "${data}", "???"])
        if dice.chance(0.1):
            return {f"optional {written}": dice.pick(["a", "absent"])}
        package = f"@{dice.pick(PACKAGES)}" * dice.chance(0.2)
        return f"{written}/a{package}" if dice.chance(0.1) else {written + package: option}

    def config(name, defaults):
        if defaults and dice.chance(0.5):
            defaults.insert(dice.number(0, len(defaults)), "_self_")
        body = {"v": name, dice.pick(["x", "y"]): {name[-1]: name}}
        body |= {"model": {"v": name}} if dice.chance(0.15) else {}
        return body | ({"defaults": defaults} if defaults else {})

    for group in GROUPS:
        for option in "ab":
            defaults = ["a"] * (option == "b" and dice.chance(0.2))
            if group == "model" and dice.chance(0.4) and not defaults:
                defaults.append(entry(group, dice.pick(["head", "head", "/data"])))
            if group == "debug" and dice.chance(0.6):
                target = dice.pick(["/model", "/data"] * 3 + ["/model/head", "/hydra/job_logging"])
                defaults.append(
                    {f"override {target}": "none" if "hydra" in target else dice.pick("ab")}
                )
            header = dice.pick(HEADERS) if dice.chance(0.25) else None
            header = "_global_" if group == "debug" and dice.chance(0.8) else header
            place = store if dice.chance(0.1) else configs
            place[f"{group}/{option}"] = header, config(f"{group}/{option}", defaults)
    used = ["data", "model", *dice.some(["debug"], 0, 1)][dice.chance(0.1) :]
    defaults = [entry(each, each) for each in used]
    defaults += [{"override model/head": "b"}] * dice.chance(0.05)
    header = dice.pick(HEADERS[:4]) if dice.chance(0.1) else None
    configs["main"] = header, config("main", defaults) | {"top": 1}
    groups = ["model=b", "data=a", "+debug=b", "~data", "model=[b,a]", "+data@more=b", "model=c"]
    groups += ["model/head=b", "data@other=b", "~model=a", "+model/head=a"]
    words = dice.some(groups, 0, dice.pick([0, 1, 2]))
    words += dice.some(VALUE_OVERRIDES, 0, dice.pick([0, 2]))

    def real():
        import hydra as library
        from hydra.core.config_store import ConfigStore
        from hydra.core.plugins import Plugins
        from omegaconf import OmegaConf

        Plugins.instance()  # It stores Hydra's own nodes, once.
        kept = copy.deepcopy(ConfigStore.instance().repo)
        try:
            for path, (package, node) in store.items():
                group, name = path.rsplit("/", 1)
                ConfigStore.instance().store(name, node, group, package)
            base = "1.1" if is_legacy else None
            with library.initialize_config_dir(os.getcwd(), version_base=base):
                return OmegaConf.to_container(library.compose("main", words))
        finally:
            ConfigStore.instance().repo = kept

    def ours(context):
        nodes = {path: hydra.stored(node, package) for path, (package, node) in store.items()}
        sources = hydra.Sources([context.folder], nodes, is_legacy=is_legacy)
        return hydra.compose("main", words, sources, context, Resolvers()).tree

    files = {
        f"{name}.yaml": f"# @package {header}\n" * bool(header)
        + yaml.safe_dump(body, default_flow_style=True, width=200)
        for name, (header, body) in configs.items()
    }
    return Case(f"legacy={is_legacy} {store}\n{words}", real, ours, files)


ATOMS = r"""
1 -2 1_000 007 1e-3 .5 1. +3 inf -Inf nan null NULL True false None abc a-b a.b/c x:y 1.2.3 a\,b
a\\b a\b ? % $x 'q' "a,b" 'it\'s' '1' '' 'a\\' 'a\b' é a=b a#b 1e 0x1F
""".split()  # noqa: SIM905


def element(dice, atoms, depth=0):
    space = dice.pick(["", "", "", " "])
    if depth < 2 and dice.chance(0.3):
        items = [element(dice, atoms, depth + 1) for _ in range(dice.number(0, 3))]
        if dice.chance(0.5):
            return f"[{space}{f',{space}'.join(items)}]"
        keys = dice.some(["a", "b c", "1", "k.d", "true"], len(items), len(items))
        return "{" + ",".join(f"{k}:{space}{v}" for k, v in zip(keys, items, strict=True)) + "}"
    return dice.pick(atoms) + (space + dice.pick(atoms)) * dice.chance(0.15)


def overrides_case(dice):
    prefix, key = (
        dice.pick(["", "", "+", "++", "~"]),
        dice.pick(["a", "a.b.0", "g/h", "g@p.q", "a-b"]),
    )
    text = f"{prefix}{key}={element(dice, [*ATOMS, '${a.b}', '${f:1,2}', ''])}"

    def real():
        from hydra.core.override_parser.overrides_parser import OverridesParser

        parsed = OverridesParser.create().parse_override(text)
        assert not parsed.is_sweep_override()
        return [parsed.key_or_group, parsed.package, parsed.value()]

    def ours(context):
        parsed = overrides.parse_override(text)
        return [parsed.key, parsed.package, parsed.value]

    return Case(text, real, ours)


REFERENCES = r"""
${n} ${s} ${d.e} ${d} ${l[1]} ${l.0} ${d[e]} ${.own} ${..n} ${...n} ${d.${k}} ${alias.e} ${none}
${absent} ${unset} ${d.up} ${alias.up} ${oc.env:DYNLINT_TEST_NUMBER} ${oc.env:DYNLINT_ABSENT,5}
${oc.env:DYNLINT_ABSENT,null} ${oc.select:d.e,9} ${oc.select:absent} ${oc.select:unset,${n}}
${oc.select:.own} ${oc.decode:${oc.env:DYNLINT_TEST_WORD}} ${oc.decode:'[1,${n}]'} ${at.it} ${s.x}
${args:} ${args:1,} ${l[5]} ${ ${}
""".split()  # noqa: SIM905
BASE = {"n": 3, "s": "text", "k": "e", "d": {"e": 0.5, "up": "${..n}"}, "l": [1, "${n}"]}
BASE |= {"alias": "${d}", "none": None, "unset": "???"}


def interpolation_case(dice):
    def piece():
        if dice.chance(0.3):
            atoms = [*ATOMS, "${n}", "${d.e}", "'${s} x'", '"\\${n}"']
            return f"${{args:{','.join(element(dice, atoms) for _ in range(dice.number(1, 2)))}}}"
        return dice.pick(REFERENCES)

    joints = ["", "", "", "", "a/", " ", "\\", "\\\\", "$", "}", "'"]
    text = "".join(dice.pick(joints) + piece() for _ in range(dice.pick([1, 1, 1, 2])))
    tree = {**BASE, "at": {"own": True, "it": text}}

    def real():
        from omegaconf import OmegaConf

        OmegaConf.register_new_resolver("args", lambda *args: repr(args), replace=True)
        found = OmegaConf.create(tree).at.it
        return OmegaConf.to_container(found, resolve=True) if OmegaConf.is_config(found) else found

    def ours(context):
        resolvers = Resolvers(VARIABLES, custom={"args": lambda *args: repr(args)})
        # OmegaConf raises at the read, which is where an unknown value stands.
        if isinstance(found := interpolation.resolve(tree, ["at", "it"], resolvers), Unknown):
            raise Refused(found.reason)
        return found

    return Case(text, real, ours)


SCALARS = r"""
1 1e-3 1.5e3 1_0 0o7 010 on No ~ 2020-01-02 1:30 .5 1e+2 '1' ??? ${a} ${b.c} x
""".split()  # noqa: SIM905


def merge_case(dice):
    def tree(depth):
        if depth == 0 or (depth < 3 and dice.chance(0.45)):
            keys = dice.some("abc", 1, 3)
            return "{" + ", ".join(f"{key}: {tree(depth + 1)}" for key in keys) + "}"
        word = dice.pick(SCALARS)
        return "[1, {a: 2}]" if dice.chance(0.07) else f'"{word}"' if word[0] in "$?" else word

    files = {f"{number}.yaml": tree(0) for number in range(dice.number(1, 3))}
    paths = ["a", "b.c", "a.b.c", "c.0", "c[1].a", "d.e"]
    words = [f"{dice.pick(paths)}={tree(2)}" for _ in range(dice.number(0, 2))]

    def real():
        from omegaconf import OmegaConf

        merged = OmegaConf.merge(*map(OmegaConf.load, files))
        merged.merge_with_dotlist(words)
        return OmegaConf.to_container(merged)

    def ours(context):
        merged = trees.merge([trees.load(each, context) for each in files], Resolvers())
        return trees.with_dotlist(merged, words, Resolvers())

    return Case(str(words), real, ours, files)


def structured_case(dice):
    unsupported = ("literal", "numbers", "bool|path", "mixed", "int=None")
    kinds = [each for each in schemas.KINDS if each not in unsupported]
    top, (part, inner) = schemas.slots(dice, kinds), nested(dice, kinds, may_be_none=True)
    made = schemas.dataclass("Top", [*top, part, schemas.Slot("base", int, 7, "")])

    def words(prefix, fields):
        return [
            f"{prefix}{e.name}={'${base}' if dice.chance(0.1) else as_yaml(schemas.value(dice, e))}"
            for e in schemas.given(dice, fields)
        ]

    dotlist = words("", top) + words("inner_part.", inner) + ["nothing=1"] * dice.chance(0.03)

    def real():
        from omegaconf import OmegaConf

        return OmegaConf.to_object(OmegaConf.merge(made, OmegaConf.from_dotlist(dotlist)))

    def ours(context):
        given = trees.with_dotlist({}, dotlist, Resolvers())
        merged = trees.merge([structured(record(made)), given], Resolvers())
        return to_object(interpolation.resolve(merged, [], Resolvers()), keeps_tuples=False)

    return Case(f"{schemas.listed([*top, part])}\n{dotlist}", real, ours)
