"""Shape rules for convolution, pooling, padding, resampling and spectra."""

from __future__ import annotations

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.pins import RangeGuard
from dynlint.infer.domain.sizes import Dim, Dims
from dynlint.infer.domain.values import NONE, TRUE, Seq, constant
from dynlint.infer.models.torch.shapes.algebra import setting
from dynlint.infer.models.torch.shapes.operands import Lost, Operands, Result, replaced, rule

_PADDING_MODES = {"Reflection": "reflect", "Circular": "circular"}


def _follows(*dims: Dim) -> Dim:
    return sizes.derived(object(), *dims, low=1)


def _parts(call: Operands, count: int) -> tuple[Dims, Dims]:
    """The batch and the channels, and the axes that windows slide along."""
    if len(call.x) - count not in (1, 2):
        raise ValueError
    return call.x[:-count], call.x[-count:]


def _positions(call: Operands, extents: Dims, kernel: Dims, stride: Dims) -> Dims:
    count, padding = len(extents), constant(call.get("padding"))
    if padding == "same":
        return extents
    pads = (0,) * count if padding == "valid" else call.each("padding", count, (0,) * count)
    gaps, rounds_up = call.each("dilation", count, (1,) * count), call.given.get("ceil_mode")
    found = []
    for n, k, s, p, d in zip(extents, kernel, stride, pads, gaps, strict=True):
        room = n + 2 * p - d * (k - 1) - 1
        is_known = all(isinstance(each, int) for each in (k, s, p, d)) and s != 0
        if room == 0:
            found.append(room + 1)
        elif is_known and (s == 1 or not rounds_up or constant(rounds_up) is False):
            found.append(room // s + 1)
        elif is_known and rounds_up is TRUE:
            # Torch drops a last window that would start in the padding.
            call.guards.append(RangeGuard("last-window", (room + s - 1) // s * s + 1, "<=", n + p))
            found.append(sizes.smallest(room + s - 1, n + p - 1) // s + 1)
        else:
            found.append(_follows(n) if sizes.is_fixed(k * s) else sizes.unknown())
    return tuple(found)


def _kernel(call: Operands) -> tuple[Dims, Dims]:
    """The first two sizes of a functional form's weight, and the window."""
    weight = call.dims_of(call.given.get("weight"))
    if call.name[0].isupper():
        return (), call.each("kernel_size", call.spatial)
    if weight is None or len(weight) != call.spatial + 2:
        return (sizes.unknown(),) * 2, tuple(sizes.fixed() for _ in range(call.spatial))
    return weight[:2], weight[2:]


def _take_padding(call: Operands, mode: object, amount: Dim, length: Dim) -> None:
    """Padding that copies from the axis can't be longer than it. A reflection omits the edge."""
    if mode in ("reflect", "circular"):
        call.take(amount + (mode == "reflect"), length)


def _check_padding_mode(call: Operands, extents: Dims, kernel: Dims) -> None:
    count, mode = len(extents), call.constant("padding_mode", "zeros")
    if mode == "zeros" or constant(call.get("padding")) == "valid":
        return
    if constant(call.get("padding")) == "same":
        pairs = zip(kernel, call.each("dilation", count), strict=True)
        amounts = tuple((d * (k - 1) + 1) // 2 for k, d in pairs)
    else:
        amounts = call.each("padding", count)
    for amount, length in zip(amounts, extents, strict=True):
        _take_padding(call, mode, amount, length)


@rule
def conv(call: Operands) -> Result:
    (leading, extents), (weight, kernel) = _parts(call, call.spatial), _kernel(call)
    with call.checking(call.x):
        if weight:
            call.match(leading[-1], weight[1] * call.size("groups", 1))
        else:
            call.force("layer", leading[-1])
            _check_padding_mode(call, extents, kernel)
    stride = call.each("stride", len(extents), (1,) * len(extents))
    channels = weight[0] if weight else setting(call, "out_channels")
    return (*leading[:-1], channels, *_positions(call, extents, kernel, stride))


@rule
def conv_transpose(call: Operands) -> Result:
    (leading, extents), (weight, kernel) = _parts(call, call.spatial), _kernel(call)
    channels = weight[1] * call.size("groups", 1) if weight else setting(call, "out_channels")
    if weight:
        call.match(leading[-1], weight[0])
    else:
        call.force("layer", leading[-1])
    if call.get("output_size"):
        call.doubted += extents
        return (*leading[:-1], channels, *call.sizes("output_size")[-len(extents) :])
    usual = {"stride": 1, "padding": 0, "dilation": 1, "output_padding": 0}
    given = [call.each(name, len(extents), (n,) * len(extents)) for name, n in usual.items()]
    grown = [
        (n - 1) * s - 2 * p + d * (k - 1) + extra + 1
        for n, k, s, p, d, extra in zip(extents, kernel, *given, strict=True)
    ]
    return (*leading[:-1], channels, *grown)


def _with_indices(call: Operands, dims: Dims) -> Result:
    return [dims, dims] if call.constant("return_indices") else dims


@rule
def pool(call: Operands) -> Result:
    leading, extents = _parts(call, call.spatial)
    if call.name.lower().replace("_", "") == "maxpool1d":
        call.force("max-pool1d", extents[0])
    kernel = call.each("kernel_size", len(extents))
    stride = call.each("stride", len(extents), kernel)
    return _with_indices(call, (*leading, *_positions(call, extents, kernel, stride)))


def _force_windows(call: Operands, extents: Dims, wanted: Dims) -> None:
    """ONNX has global pooling, and fixed windows. A share of an axis keeps its window."""
    if any(sizes.varies(each) or (isinstance(each, int) and each != 1) for each in wanted):
        for extent, cells in zip(extents, wanted, strict=True):
            is_apart = sizes.varies(cells) and not sizes.axes_of(cells) & sizes.axes_of(extent)
            if sizes.varies(extent) and (sizes.is_fixed(cells) or is_apart):
                call.force("adaptive", extent)


@rule
def adaptive(call: Operands) -> Result:
    leading, extents = _parts(call, call.spatial)
    wanted, given = call.each("output_size", len(extents)), call.need("output_size")
    if type(given) is Seq and NONE in given.items:
        kept = [item is NONE for item in given.items]
        wanted = tuple(n if keeps else w for n, w, keeps in zip(extents, wanted, kept, strict=True))
        for extent, keeps in zip(extents, kept, strict=True):
            if keeps and "max" in call.name.lower():
                call.force("pooled", extent)
    _force_windows(call, extents, wanted)
    return _with_indices(call, (*leading, *wanted))


@rule
def resize(call: Operands) -> Result:
    x = call.x
    if len(x) < 3:
        raise ValueError
    if call.get("scale_factor") is None:
        wanted = call.each("size", len(x) - 2)
        if constant(call.given.get("mode")) == "area":
            _force_windows(call, x[2:], wanted)
        return (*x[:2], *wanted)
    if call.get("size"):
        raise Lost
    factor = constant(call.need("scale_factor"))
    if isinstance(factor, float) and factor.is_integer():
        return (*x[:2], *(n * int(factor) for n in x[2:]))
    pairs = zip(x[2:], call.each("scale_factor", len(x) - 2), strict=True)
    return (*x[:2], *(_scaled(n, f) for n, f in pairs))


def _scaled(length: Dim, factor: Dim) -> Dim:
    if isinstance(factor, int):
        return length * factor
    size = sizes.derived("int", sizes.derived("*", length, factor), low=1)
    known = sizes.evaluated(size, {})
    return size if known is None else int(known)


@rule
def pad(call: Operands) -> Result:
    x = list(call.x)
    is_layer = call.name != "pad"
    amounts = call.each("padding", 2 * call.spatial) if is_layer else call.sizes("padding")
    with call.checking(call.x):
        mode = _PADDING_MODES.get(call.name.partition("Pad")[0]) or call.constant("mode")
        for place, amount in enumerate(amounts):
            _take_padding(call, mode, amount, x[-1 - place // 2])
    for place, amount in enumerate(amounts):
        x[-1 - place // 2] += amount
    return tuple(x)


@rule
def shuffle(call: Operands) -> Result:
    *leading, channels, height, width = call.x
    factor = call.size("upscale_factor")
    return (*leading, sizes.inferred([channels], [factor] * 2), height * factor, width * factor)


@rule
def unshuffle(call: Operands) -> Result:
    *leading, channels, height, width = call.x
    factor = call.size("downscale_factor")
    for each in (height, width):
        call.divide(each, factor)
    shrunk = [sizes.inferred([each], [factor]) for each in (height, width)]
    return (*leading, channels * factor * factor, *shrunk)


@rule
def patches(call: Operands) -> Result:
    (leading, extents), kernel = _parts(call, 2), call.each("kernel_size", 2)
    places = _positions(call, extents, kernel, call.each("stride", 2, (1, 1)))
    return (*leading[:-1], sizes.product([leading[-1], *kernel]), sizes.product(places))


@rule
def fold(call: Operands) -> Result:
    *leading, columns, count = call.x
    extents, kernel = call.each("output_size", 2), call.each("kernel_size", 2)
    with call.checking(call.x):
        places = _positions(call, extents, kernel, call.each("stride", 2, (1, 1)))
        call.match(count, sizes.product(places))
    return (*leading, sizes.inferred([columns], kernel), *extents)


@rule
def slide(call: Operands) -> Result:
    x, length, step = call.x, call.size("size"), call.size("step")
    axis = call.axis("dimension", len(x))
    if step == 0:
        raise ValueError
    return (*replaced(x, axis, (x[axis] - length) // step + 1), length)


@rule
def sample(call: Operands) -> Result:
    x, grid = call.x, call.dims_of(call.need("grid"))
    call.match(x[0], grid[0] if grid else sizes.unknown())
    return (*x[:2], *(grid[1:-1] if grid else [sizes.unknown() for _ in x[2:]]))


@rule
def affine_grid(call: Operands) -> Result:
    batch, _, *extents = call.sizes("size")
    call.fit("theta", (batch, 1, 1))
    return (batch, *extents, len(extents))


def _transformed(call: Operands, axes: list[int], lengths: Dims | None) -> Dims:
    x = list(call.x)
    if (
        lengths
        or call.name.startswith("irfft")
        or min(a % len(x) for a in axes) < len(x) - len(axes)
    ):
        call.doubted += [x[axis] for axis in axes]  # torch pads them, or sorts their strides
    for axis, length in zip(axes, lengths or [x[axis] for axis in axes], strict=True):
        x[axis] = length
    if call.name.startswith("rfft"):
        x[axes[-1]] = x[axes[-1]] // 2 + 1
    elif call.name.startswith("irfft") and not lengths:
        x[axes[-1]] = 2 * (x[axes[-1]] - 1)
    return tuple(x)


@rule
def spectrum(call: Operands) -> Result:
    lengths = (call.size("n"),) if call.get("n") else None
    return _transformed(call, [call.axis("dim", len(call.x), -1)], lengths)


@rule
def spectrum2(call: Operands) -> Result:
    axes = call.axes("dim", len(call.x)) if call.get("dim") else [-2, -1]
    return _transformed(call, axes, call.sizes("s") if call.get("s") else None)


@rule
def stft(call: Operands) -> Result:
    *leading, length = call.x
    if len(leading) > 1:
        raise ValueError
    call.fit("window", ())
    with call.checking((length,)):
        mode = call.constant("center", True) and call.constant("pad_mode", "reflect")
        _take_padding(call, mode, call.size("n_fft") // 2, length)
    parts = () if call.constant("return_complex") else (2,)
    return (*leading, _follows(call.size("n_fft")), _follows(length), *parts)


@rule
def istft(call: Operands) -> Result:
    *leading, _, frames = call.x
    call.fit("window", ())
    given = call.get("length")
    return (*leading, measures.dim_of(given) if given else _follows(frames))
