"""What the rewrites know of Python's library and of numpy, by dotted name."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _of(module: str, text: str) -> frozenset[str]:
    return frozenset(f"{module}.{name}" for name in text.split())


FLOAT_CLOCKS = _of("time", "time perf_counter monotonic process_time") | {"timeit.default_timer"}
INT_CLOCKS = _of("time", "time_ns perf_counter_ns monotonic_ns process_time_ns")

TOTAL_FUNCTIONS = _of("builtins", "abs hasattr id isinstance len list repr str tuple type")
TOTAL_FUNCTIONS |= FLOAT_CLOCKS | words("""
    torch.finfo torch.iinfo torch.is_tensor torch.jit.is_tracing torch.jit.is_scripting
    torch.compiler.is_compiling torch.is_grad_enabled torch.is_autocast_enabled
    torch.cuda.memory_allocated torch.cuda.max_memory_allocated torch.cuda.memory_reserved
""")
"""These calls change nothing, and whether they raise does not depend on data or on sizes."""

PURE_FUNCTIONS = TOTAL_FUNCTIONS | {"math."}
PURE_FUNCTIONS |= _of("builtins", "all any bool float format getattr int max min range round")
PURE_FUNCTIONS |= _of("builtins", "set sorted sum enumerate zip")
PURE_FUNCTIONS |= _of("numpy", "abs all any isnan isinf isfinite max mean min prod sqrt sum")

READ_ONLY_METHODS = words("""
    data_ptr format keys values items strip lower upper startswith endswith
""")
READ_ONLY_ON_DATA = words("get split join replace count index")
"""Methods that only read a string, list or dict. Those of a queue or a path may do more."""

REPORTERS = words("""
    builtins.print pprint.pprint warnings.warn sys.stdout.write sys.stderr.write sys.stdout.flush
    sys.stderr.flush tqdm.tqdm.write traceback.print_stack
""")
STANDARD_STREAMS = words("sys.stdout sys.stderr")

PROGRESS_BARS = words("tqdm.tqdm tqdm.auto.tqdm tqdm.notebook.tqdm tqdm.autonotebook.tqdm")

MATH_METHODS = words("sqrt log log2 log10 log1p exp sin cos tanh")
"""Functions of `math` that tensors have as methods, and numpy as functions."""

GIVE_IMMUTABLES = words("""
    builtins.int builtins.float builtins.bool builtins.str builtins.len builtins.round math.
    fractions.Fraction decimal.Decimal bisect.bisect bisect.bisect_left bisect.bisect_right
    json.dumps pickle.dumps zlib.crc32 zlib.adler32 binascii. struct.pack struct.unpack
    base64.b64encode base64.b64decode struct.calcsize statistics.mean statistics.median
    statistics.stdev statistics.fmean re.match re.search re.fullmatch re.sub re.compile
    unicodedata. textwrap.dedent packaging.version.parse packaging.version.Version
    importlib.metadata.version importlib.util.find_spec platform. cmath.
""")

GIVE_ARRAYS = _of(
    "numpy",
    """
    array asarray zeros ones full eye identity arange linspace logspace geomspace interp tri tril
    triu diag outer kron dot matmul convolve cumsum cumprod concatenate stack hstack vstack tile
    repeat pad flip roll sort argsort argmax argmin argwhere flatnonzero searchsorted digitize
    bincount diff clip abs sqrt exp log log2 log10 log1p power sin cos tan tanh arctan floor ceil
    round maximum minimum max min sum prod mean std var median percentile quantile isclose hanning
    hamming blackman bartlett kaiser sinc vander squeeze reshape transpose linalg.inv linalg.pinv
    linalg.cholesky linalg.norm linalg.det linalg.solve fft.fft fft.rfft fft.fftfreq fft.rfftfreq
    """,
)
GIVE_ARRAYS |= _of("scipy.special", "binom gamma gammaln erf erfinv expit i0 iv")
GIVE_ARRAYS |= _of("scipy.linalg", "hadamard toeplitz circulant dft inv pinv expm block_diag")
GIVE_ARRAYS |= _of("scipy.signal", "get_window firwin windows.hann windows.hamming windows.kaiser")
"""These functions give an array or a numpy scalar, unless a keyword asks for a tuple."""

ASK_FOR_TUPLES = words("retstep disp")

REPEATABLE = GIVE_IMMUTABLES | GIVE_ARRAYS
REPEATABLE |= _of("builtins", "abs min max sum tuple list sorted range")
REPEATABLE |= _of("numpy", "unique where nonzero meshgrid allclose array_equal any all polyfit")
REPEATABLE |= _of("numpy", "polyval finfo iinfo triu_indices tril_indices float32 float64 int64")
REPEATABLE |= _of("scipy.special", "comb factorial perm")
REPEATABLE |= _of("hashlib", "md5 sha1 sha256 sha512 blake2b")
REPEATABLE |= words("""
    json.loads ast.literal_eval re.findall re.split collections.Counter heapq.nlargest
    heapq.nsmallest
""")
"""Calls whose result depends on their arguments alone."""

READ_ENVIRONMENT = words("importlib. platform.")
GIVE_HANDLES = words("re.match re.search re.fullmatch hashlib. importlib.util.find_spec")
"""Their results can't be pickled."""
KEEP_THEIR_ITEMS = _of("builtins", "tuple list sorted min max")

METHODS_GIVING_IMMUTABLES = words("""
    encode decode digest hexdigest group groups limit_denominator quantize item lower upper strip
    partition
""")
ARRAY_METHODS = words("sum prod mean max min any all astype reshape copy")
REPEATABLE_METHODS = METHODS_GIVING_IMMUTABLES | ARRAY_METHODS | words("split get tolist")
"""Methods of plain data that always give the same result. Another type's may do anything."""

TEXT_METHODS = words("encode lower upper strip split partition")


def is_among(name: str, group: frozenset[str]) -> bool:
    """A final dot in the group stands for a whole module."""
    return name in group or any(
        name[: at + 1] in group for at in range(len(name)) if name[at] == "."
    )
