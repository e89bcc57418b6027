"""All that a rule may import. docs/writing-rules.md says how to use it."""

from dynlint.api.draft import Draft
from dynlint.api.exports import is_data_used, is_never_refilled, pin_problem
from dynlint.api.library import Library, LibraryCall
from dynlint.api.purposes import lined_up_mask, purpose_of, window_positions
from dynlint.api.questions import (
    as_recorded,
    holds_tensor,
    is_fixed,
    is_graph_input,
    is_listed,
    is_never_emptied,
    is_on_self,
    numbers_given,
    receiver_code,
)
from dynlint.api.rule import Problem, Rule
from dynlint.infer.domain.events import (
    Apply,
    Branch,
    Call,
    Construct,
    Format,
    Index,
    KeyUse,
    Operation,
    Store,
    Unsupported,
)
from dynlint.infer.domain.pins import Pin
from dynlint.infer.domain.values import (
    Class,
    Const,
    Dict,
    External,
    Instance,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Value,
    constant,
    held_by,
    options_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.domain.whole_run import BackwardFault, Recompile, SetUpFault
from dynlint.rewrite.kit.logs import is_logging
from dynlint.torchdb.calls import number_parameters
from dynlint.torchdb.captured import refuses_read_number, since_listed
from dynlint.torchdb.onnx import lacks_translation
from dynlint.torchdb.sizes import pin_kind
from dynlint.torchdb.verdicts import Verdict, capability, on_real_data, parse_verdict

__all__ = [
    "Apply",
    "BackwardFault",
    "Branch",
    "Call",
    "Class",
    "Const",
    "Construct",
    "Dict",
    "Draft",
    "External",
    "Format",
    "Index",
    "Instance",
    "KeyUse",
    "Library",
    "LibraryCall",
    "Operation",
    "Pin",
    "Problem",
    "Recompile",
    "Rule",
    "Scalar",
    "Seq",
    "SetUpFault",
    "Store",
    "Tensor",
    "Trait",
    "Unsupported",
    "Value",
    "Verdict",
    "as_recorded",
    "capability",
    "constant",
    "held_by",
    "holds_tensor",
    "is_data_used",
    "is_fixed",
    "is_graph_input",
    "is_listed",
    "is_logging",
    "is_never_emptied",
    "is_never_refilled",
    "is_on_self",
    "lacks_translation",
    "lined_up_mask",
    "number_parameters",
    "numbers_given",
    "on_real_data",
    "options_of",
    "parse_verdict",
    "pin_kind",
    "pin_problem",
    "purpose_of",
    "receiver_code",
    "refuses_read_number",
    "scalar_with",
    "since_listed",
    "tensor_in",
    "window_positions",
]
