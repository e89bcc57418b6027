"""The classes of operators in operators.toml, which explains each, and the unions of them."""

from dynlint.torchdb.tables import names, table

TORCH_NAMESPACES = frozenset({"torch", "torch.nn.functional", "torch.special", "torch.linalg"})

PIECEWISE_LINEAR = names("piecewise-linear")
SMOOTH = names("smooth")
SAFE_INPUTS = dict.fromkeys(names("safe-at-one"), "1") | dict.fromkeys(names("safe-at-half"), "0.5")
"""For each operator with a singular point, an input at which its gradient is finite."""
QUOTIENTS_AND_POWERS = names("quotients-and-powers")
TAKE_NO_NEGATIVE = names("take-no-negative")
FINITENESS_TESTS = names("finiteness-tests")
COMPARISONS = FINITENESS_TESTS | names("compares") | {"logical_not"}
LIKE = names("like")
CASTS = names("casts")
MIXING = names("mixing")
ZERO_AT_ZERO = names("zero-at-zero")
CONVERT_NUMBERS = names("convert-numbers")
TAKE_EITHER = names("take-either")
NEW_ELEMENTWISE = PIECEWISE_LINEAR | SMOOTH | COMPARISONS | LIKE | QUOTIENTS_AND_POWERS
NEW_ELEMENTWISE |= frozenset(SAFE_INPUTS)
ELEMENTWISE = NEW_ELEMENTWISE | CASTS | {"detach", "contiguous"}
SETTINGS_FOLLOW = MIXING | {"round"}
"""Elementwise operators whose further arguments are not operands."""

REDUCTIONS = names("reductions")
NEED_ELEMENTS = names("need-elements")
VIEWS = names("views")
OVERLAPPING = names("overlapping")
COPIES = names("copies")
PRODUCTS = names("products")
DISTANCE_LOSSES = names("distance-losses")
PAIRWISE_LOSSES = DISTANCE_LOSSES | names("logit-losses")
CLASS_LOSSES = names("class-losses")
FACTORIES = names("fixed-factories")
UNREPEATABLE_FACTORIES = names("unrepeatable-factories")
TAKE_SIZES = names("take-sizes")

PARTIAL = names("partial")
METADATA = names("metadata")
METADATA_ATTRIBUTES = names("metadata-attributes")
GIVE_NO_TENSOR = METADATA | names("read-values")
NEVER_NEGATIVE = names("never-negative")
SAVE_RESULT = names("save-result")
AMBIGUOUS_METHODS = names("ambiguous-methods")
MAY_ALIAS = VIEWS | CASTS | {"detach", "contiguous", "einsum", "as_tensor"}
NEW = NEW_ELEMENTWISE | REDUCTIONS | COPIES | PAIRWISE_LOSSES | PRODUCTS | FACTORIES
NEW |= UNREPEATABLE_FACTORIES | {"gather", "index_select", "masked_select"}
"""Their result shares no memory with an operand."""
PURE = (NEW | MAY_ALIAS | PARTIAL | METADATA) - UNREPEATABLE_FACTORIES
GRADIENT_FREE = COMPARISONS | LIKE | FACTORIES | UNREPEATABLE_FACTORIES | GIVE_NO_TENSOR
GRADIENT_FREE |= names("no-gradient")
NONLINEAR = SMOOTH | PAIRWISE_LOSSES | PRODUCTS | names("nonlinear-reductions")
"""A zero gradient stays zero through them only at finite values."""

DENSE_LAYERS = names("dense-layers")
POINTWISE_LAYERS = names("pointwise-layers")
LOSS_LAYERS: dict[str, str] = table("operators")["loss-layers"]
IN_PLACE_FLAG: dict[str, int] = table("operators")["in-place-flag"]
