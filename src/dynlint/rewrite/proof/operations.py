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

FACTORIES = _names("zeros ones empty full arange linspace eye tensor rand randn randint")
ALLOCATING = FACTORIES | _names("""
    empty_like rand_like randn_like new_zeros new_ones new_full new_empty matmul mm bmm einsum
    linear stack cat repeat gather cumsum
""")

DENSE_LAYERS = _names("""
    torch.nn.Linear torch.nn.Conv1d torch.nn.Conv2d torch.nn.Conv3d torch.nn.LayerNorm
    torch.nn.GroupNorm
""")
"""Layers that return a new tensor, keep no state and draw no random numbers."""

READ_ONLY_METHODS = _names("""
    masked_select unique_consecutive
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

KEEP_RESULT = _names("""
    tanh sigmoid relu exp expm1 sqrt rsqrt reciprocal softmax log_softmax tan norm std amax amin
""")
"""Their gradient is computed from their result, so it must not be written to."""

NEED_ELEMENTS = _names("max min amax amin argmax argmin")
"""They raise on an empty tensor."""

MASK_VIEWS = _names("unsqueeze expand expand_as view reshape")

MATH_METHODS = _names("sqrt log log2 log10 log1p exp sin cos tanh")
"""Functions of `math` that tensors have as methods."""

PROGRESS_BARS = _names("tqdm.tqdm tqdm.auto.tqdm tqdm.notebook.tqdm tqdm.autonotebook.tqdm")

GIVE_IMMUTABLES = _names("""
    builtins.int builtins.float builtins.bool builtins.str builtins.len builtins.round math.
    fractions.Fraction decimal.Decimal bisect.bisect bisect.bisect_left bisect.bisect_right
    json.dumps pickle.dumps zlib.crc32 zlib.adler32 binascii. base64. struct.pack struct.unpack
    struct.calcsize statistics.mean statistics.median statistics.stdev statistics.fmean
    re.match re.search re.fullmatch re.sub re.compile unicodedata. textwrap.dedent
    packaging.version.parse packaging.version.Version importlib.metadata.version
    importlib.util.find_spec platform. cmath.
""")
REPEATABLE = GIVE_IMMUTABLES | _names("""
    builtins.abs builtins.min builtins.max builtins.sum builtins.tuple builtins.list builtins.sorted
    builtins.range hashlib. json.loads ast.literal_eval re.findall re.split collections.Counter
    heapq.nlargest heapq.nsmallest numpy. scipy.special. scipy.linalg. scipy.signal.
""")
"""Calls whose result depends on their arguments alone. A final dot stands for a whole module."""

NOT_REPEATABLE = _names("""
    numpy.random. numpy.load numpy.loadtxt numpy.genfromtxt numpy.fromfile numpy.memmap numpy.save
    numpy.savez numpy.savez_compressed numpy.savetxt numpy.copyto numpy.put numpy.putmask
    numpy.place numpy.fill_diagonal numpy.put_along_axis numpy.datetime64 numpy.seterr
    numpy.errstate numpy.nditer numpy.ndindex numpy.ndenumerate
""")

METHODS_GIVING_IMMUTABLES = _names("""
    encode decode digest hexdigest group groups limit_denominator quantize item lower upper strip
    partition
""")
REPEATABLE_METHODS = METHODS_GIVING_IMMUTABLES | _names("""
    split get sum prod mean max min any all tolist astype reshape copy
""")


def is_among(name: str, group: frozenset[str]) -> bool:
    return name in group or any(
        name[: at + 1] in group for at in range(len(name)) if name[at] == "."
    )
