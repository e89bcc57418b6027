"""What the rewrites know of torch's operations, by their last name.

tests/rewrite/test_tables.py checks these claims against real torch.
"""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TORCH_NAMESPACES = words("torch torch.nn.functional torch.special torch.linalg")

# Elementwise operations: the result has the broadcast shape of the operands.

PIECEWISE_LINEAR = words("""
    add sub neg negative abs clamp clip clamp_min clamp_max relu relu6 leaky_relu hardtanh
    nan_to_num masked_fill where clone maximum minimum sign floor ceil round trunc flip roll tril
    triu
""")
"""A zero gradient stays zero through them, even at inf and NaN."""

SMOOTH = words("""
    mul square sin cos atan tanh sigmoid erf gelu silu elu selu softplus softsign mish hardswish
    hardsigmoid logsigmoid softmax log_softmax normalize layer_norm
""")
"""A zero gradient stays zero through them at finite values."""

SAFE_INPUTS = {
    **dict.fromkeys(words("sqrt rsqrt log log2 log10 log1p reciprocal tan"), "1"),
    **dict.fromkeys(words("exp expm1 exp2 sinh cosh"), "1"),
    **dict.fromkeys(words("acos asin atanh logit erfinv"), "0.5"),
}
"""Their one operand has finite values with no finite gradient. This value has one."""

NEED_POSITIVE = words("sqrt rsqrt log log2 log10 log1p reciprocal div true_divide pow")
"""They are smooth where their fragile operand is above zero."""

FINITENESS_TESTS = words("isnan isinf isfinite isneginf isposinf")
COMPARISONS = FINITENESS_TESTS | words("""
    eq ne lt le gt ge isclose logical_not logical_and logical_or logical_xor
""")
LIKE = words("zeros_like ones_like full_like")
CASTS = words("float double half bfloat16 long int bool")

NEW_ELEMENTWISE = (
    PIECEWISE_LINEAR | SMOOTH | COMPARISONS | LIKE | {*SAFE_INPUTS, "div", "true_divide", "pow"}
)
ELEMENTWISE = NEW_ELEMENTWISE | CASTS | {"detach", "contiguous"}

SETTINGS_FOLLOW = words("softmax log_softmax normalize layer_norm flip roll tril triu round")
"""Of those, the ones whose further arguments are not operands."""

MIXING = SETTINGS_FOLLOW - {"round"}
"""An element of their result depends on other elements, or on its position."""

ZERO_AT_ZERO = words("abs square relu tanh neg float double clone detach")

IN_PLACE_FLAG = {"relu": 2, "relu6": 2, "silu": 2, "selu": 2, "mish": 2, "hardswish": 2}
IN_PLACE_FLAG |= {"hardsigmoid": 2, "elu": 3, "leaky_relu": 3, "hardtanh": 4}
"""How many positional arguments reach the `inplace` flag."""

# Operations that change the shape.

NEED_ELEMENTS = words("max min amax amin argmax argmin")
"""They raise on an empty tensor."""

REDUCTIONS = NEED_ELEMENTS | words("sum mean norm std var logsumexp any all count_nonzero")

VIEWS = words("""
    view view_as reshape flatten squeeze unsqueeze transpose permute expand expand_as t type_as to
    cpu chunk
""")
OVERLAPPING = words("expand expand_as broadcast_to broadcast_tensors meshgrid unfold as_strided")
COPIES = words("cat stack repeat cumsum diff")
PAIRWISE_LOSSES = words("""
    mse_loss l1_loss smooth_l1_loss huber_loss binary_cross_entropy_with_logits
    binary_cross_entropy
""")
PRODUCTS = words("matmul mm bmm linear conv1d conv2d conv3d")

FACTORIES = words("zeros ones full arange linspace eye tensor new_zeros new_ones new_full")
UNREPEATABLE_FACTORIES = words("rand randn randint rand_like randn_like empty empty_like new_empty")

PARTIAL = words("""
    gather index_select one_hot embedding topk median cross_entropy nll_loss binary_cross_entropy
    masked_select nonzero unique unique_consecutive item tolist numpy equal allclose
""")
"""They raise for some values or sizes, or their result's size depends on data."""

METADATA = words("size dim ndimension numel nelement is_floating_point stride element_size")
METADATA_ATTRIBUTES = words("shape dtype device ndim is_cuda requires_grad")

# Across those groups.

GIVE_NO_TENSOR = METADATA | words("item tolist numpy equal allclose")

MAY_ALIAS = VIEWS | CASTS | {"detach", "contiguous", "einsum", "as_tensor"}
NEW = NEW_ELEMENTWISE | REDUCTIONS | COPIES | PAIRWISE_LOSSES | PRODUCTS | FACTORIES
NEW |= UNREPEATABLE_FACTORIES | words("gather index_select masked_select")
"""The result shares no memory with an operand."""

PURE = (NEW | MAY_ALIAS | PARTIAL | METADATA) - UNREPEATABLE_FACTORIES

GRADIENT_FREE = COMPARISONS | LIKE | FACTORIES | UNREPEATABLE_FACTORIES | GIVE_NO_TENSOR
GRADIENT_FREE |= words("detach long int bool argmax argmin any all count_nonzero one_hot nonzero")

CURVED = SMOOTH | PAIRWISE_LOSSES | PRODUCTS
CURVED |= words("einsum norm std var logsumexp amax amin cross_entropy")
"""A zero gradient stays zero through them only at finite values."""

KEEP_RESULT = words("""
    tanh sigmoid relu exp expm1 exp2 sqrt rsqrt reciprocal softmax log_softmax tan norm std amax
    amin max min pow logsumexp
""")
"""Their gradient may be computed from their result, so it must not be written to."""

AMBIGUOUS_METHODS = words("add sub to cpu float double half bfloat16 flip roll")
"""Sets, modules and other objects have methods of these names that change them."""

# Layers.

DENSE_LAYERS = words("Linear Conv1d Conv2d Conv3d LayerNorm GroupNorm")
"""They return a new tensor, keep no state and draw no random numbers."""

POINTWISE_LAYERS = words("ReLU LeakyReLU GELU SiLU ELU Tanh Sigmoid Softplus Mish")

LOSS_LAYERS = {
    "MSELoss": "mse_loss",
    "L1Loss": "l1_loss",
    "SmoothL1Loss": "smooth_l1_loss",
    "HuberLoss": "huber_loss",
    "BCEWithLogitsLoss": "binary_cross_entropy_with_logits",
    "BCELoss": "binary_cross_entropy",
    "CrossEntropyLoss": "cross_entropy",
    "NLLLoss": "nll_loss",
}
