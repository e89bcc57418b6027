"""What the rewrites know of torch's operations and of Python's, by their last name."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


TORCH_NAMESPACES = _names("torch torch.nn.functional torch.special torch.linalg")

PIECEWISE_LINEAR = _names("""
    add sub neg negative clamp clip clamp_min clamp_max relu relu6 leaky_relu hardtanh nan_to_num
    masked_fill where clone detach contiguous zeros_like ones_like full_like maximum minimum
""")
"""Elementwise. A zero gradient stays zero through them, even at inf and NaN."""

SINGULAR = _names("sqrt rsqrt log log2 log10 log1p exp expm1 exp2 reciprocal sinh cosh tan")
"""Elementwise, with one operand. The gradient is finite at 1, but not everywhere."""

COMPARISONS = _names("""
    eq ne lt le gt ge isnan isinf isfinite isneginf isposinf isclose logical_not logical_and
    logical_or logical_xor bool
""")
FINITENESS_TESTS = _names("isnan isinf isfinite isneginf isposinf")

FLOATING = SINGULAR | _names("""
    div true_divide sin cos atan tanh sigmoid erf gelu silu elu selu softplus softsign mish
    hardswish hardsigmoid logsigmoid softmax log_softmax normalize layer_norm mean std var norm
""")
"""They give floats, whatever they are given."""

ELEMENTWISE = (PIECEWISE_LINEAR | SINGULAR | COMPARISONS | FLOATING) - _names("mean std var norm")
ELEMENTWISE |= _names("mul abs square pow sign floor ceil round trunc flip roll tril triu")
"""The result has the broadcast shape of the operands."""

SETTINGS_FOLLOW = _names("softmax log_softmax normalize layer_norm flip roll tril triu round")
"""Of those, the ones whose further arguments are not operands."""

REDUCTIONS = _names("sum mean max min amax amin norm std var any all count_nonzero argmax argmin")

ZERO_AT_ZERO = _names("abs square relu tanh neg float double")

METADATA = _names("size dim ndimension numel nelement is_floating_point")
METADATA_ATTRIBUTES = _names("shape dtype device ndim")

MAY_ALIAS = _names("""
    detach contiguous bool float double half long int to type_as cpu view reshape flatten squeeze
    unsqueeze transpose permute expand expand_as t
""")

ALLOCATING = _names("""
    zeros ones empty full arange tensor rand randn randint empty_like rand_like randn_like new_zeros
    new_ones new_full new_empty matmul mm bmm einsum linear stack cat repeat gather cumsum
""")

DENSE_LAYERS = _names("""
    torch.nn.Linear torch.nn.Conv1d torch.nn.Conv2d torch.nn.Conv3d torch.nn.LayerNorm
    torch.nn.GroupNorm
""")
"""Layers that return a new tensor, keep no state and draw no random numbers."""

READ_ONLY_METHODS = _names("""
    item tolist numpy data_ptr stride unique median nonzero equal allclose diff format join keys
    values items get split strip lower upper startswith endswith replace count index element_size
""")

PURE_FUNCTIONS = frozenset(
    f"builtins.{name}"
    for name in _names("""
        abs all any bool float format getattr hasattr id int isinstance len list max min range repr
        round set sorted str sum tuple type
    """)
) | _names("""
    torch.finfo torch.iinfo torch.is_tensor torch.jit.is_tracing torch.jit.is_scripting
    torch.compiler.is_compiling torch.is_grad_enabled torch.is_autocast_enabled
    torch.cuda.memory_allocated torch.cuda.max_memory_allocated torch.cuda.memory_reserved
""")

FLOAT_CLOCKS = _names(
    "time.time time.perf_counter time.monotonic time.process_time timeit.default_timer"
)
INT_CLOCKS = _names("time.time_ns time.perf_counter_ns time.monotonic_ns time.process_time_ns")

REPORTERS = _names("""
    builtins.print pprint.pprint warnings.warn sys.stdout.write sys.stderr.write sys.stdout.flush
    sys.stderr.flush tqdm.tqdm.write traceback.print_stack
""")
STANDARD_STREAMS = _names("sys.stdout sys.stderr")

IN_PLACE_FLAG = {"relu": 2, "relu6": 2, "silu": 2, "selu": 2, "mish": 2, "hardswish": 2}
IN_PLACE_FLAG |= {"hardsigmoid": 2, "elu": 3, "leaky_relu": 3, "hardtanh": 4}
"""How many positional arguments reach the `inplace` flag."""
