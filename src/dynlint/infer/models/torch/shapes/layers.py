"""Shape rules for normalisation, attention and recurrent layers."""

from __future__ import annotations

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.lattice import truth
from dynlint.infer.domain.sizes import Dims
from dynlint.infer.domain.values import FALSE, Instance, Seq, constant
from dynlint.infer.models.torch.shapes.algebra import setting
from dynlint.infer.models.torch.shapes.operands import Lost, Operands, Result, rule

PER_CHANNEL = ("weight", "bias", "running_mean", "running_var")


@rule
def channel_norm(call: Operands) -> Result:
    x = call.x
    with call.checking(x):
        is_instance_norm = call.name.startswith("InstanceNorm")  # it asks even without weights
        channels = x[-1 - call.spatial] if is_instance_norm else x[1]
        has_weights = any(
            truth(call.given.get(name, FALSE)) for name in ("affine", "track_running_stats")
        )
        if is_instance_norm or has_weights:
            call.force("layer", channels)
        elif call.get("num_groups"):
            call.divide(channels, call.size("num_groups"))
        for name in PER_CHANNEL if call.name.islower() else ():
            call.fit(name, (channels,))
    return x


@rule
def slopes(call: Operands) -> Result:
    x = call.x
    if call.name.islower():
        call.fit("weight", x[1:2])
    elif len(x) > 1:
        call.match(x[1], setting(call, "num_parameters"))
    return x


@rule
def layer_norm(call: Operands) -> Result:
    x, given = call.x, call.given.get("normalized_shape")
    with call.checking(x):
        if call.name.islower():
            call.align(x, call.sizes("normalized_shape"))
        else:
            for dim in x[-max(len(given.items), 1) if type(given) is Seq else -1 :]:
                call.force("layer", dim)
    return x


@rule
def attention(call: Operands) -> Result:
    query, value = call.x, call.dims_of(call.get("value"))
    with call.checking(query):
        key = call.tensor("key")
        call.align(query, (*key[:-2], 1, key[-1]))
        call.fit("value", (*key[:-2], 1, 1))
        call.fit("attn_mask", (*query[:-1], key[-2]))
        if value and value[-2] != key[-2]:  # only some kernels compare them
            call.doubted += (value[-2], key[-2])
    return (*query[:-1], value[-1] if value else sizes.unknown())


def _sequence(call: Operands, name: str) -> Dims:
    """The batch, if there is one, and the length of an attention layer's operand."""
    dims = call.tensor(name)
    inner = call.given.get("encoder_layer") or call.given.get("decoder_layer")
    settings = inner.attributes if type(inner) is Instance and not inner.cls else call.given
    is_batch_first = constant(settings.get("batch_first"))
    if len(dims) not in (2, 3) or is_batch_first is None:
        raise Lost
    call.force("layer", dims[-1])
    return dims[:-1] if is_batch_first else dims[-2::-1]


def _attend(call: Operands, query: str, key: str, mask: str, padding: str) -> None:
    with call.checking(call.dims_of(call.given.get(query)) or ()):
        ours, theirs = _sequence(call, query), _sequence(call, key)
        call.align(ours[:-1], theirs[:-1])
        call.fit(mask, (ours[-1], theirs[-1]))
        call.fit(padding, theirs)


@rule
def multihead(call: Operands) -> Result:
    x = call.x
    if len(x) not in (2, 3):
        raise ValueError
    call.force("layer", x[-1])
    _attend(call, "input", "key", "attn_mask", "key_padding_mask")
    with call.checking(x):
        call.align(_sequence(call, "key"), _sequence(call, "value"))
    return [x, None]


@rule
def encoder(call: Operands) -> Result:
    _attend(call, "src", "src", "mask", "src_key_padding_mask")
    return call.tensor("src")


@rule
def decoder(call: Operands) -> Result:
    memory = "src" if "src" in call.given else "memory"
    if memory == "src":
        _attend(call, "src", "src", "mask", "src_key_padding_mask")
    _attend(call, "input", "input", "tgt_mask", "tgt_key_padding_mask")
    _attend(call, "input", memory, "memory_mask", "memory_key_padding_mask")
    return call.x


@rule
def recurrent(call: Operands) -> Result:
    x = call.x
    if len(x) not in (2, 3):
        raise ValueError
    is_batch_first = call.constant("batch_first", False) and len(x) == 3
    call.force("layer", x[-1])
    call.force("steps", x[1 if is_batch_first else 0])
    if call.constant("proj_size"):
        raise Lost
    both = call.given.get("bidirectional")
    ways = 1 + measures.dim_of(both) if both else 1
    width, batch = setting(call, "hidden_size"), x[:-1][0 if is_batch_first else 1 :][:1]
    call.fit("hx", (*batch, width))
    return [(*x[:-1], width * ways), (setting(call, "num_layers") * ways, *batch, width)]


@rule
def cell(call: Operands) -> Result:
    if len(call.x) > 2:
        raise ValueError
    state = (*call.x[:-1], setting(call, "hidden_size"))
    call.force("layer", call.x[-1])
    call.fit("hx", state)
    return [state, state] if call.name == "LSTMCell" else state
