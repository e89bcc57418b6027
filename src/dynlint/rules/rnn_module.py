"""`nn.RNN`, `nn.GRU` or `nn.LSTM` in compiled code.

Dynamo refuses these modules by default, and runs them eagerly between two graphs. `torch.export`
takes them.

Set `torch._dynamo.config.allow_rnn = True`, loop over a cell such as `nn.LSTMCell`, or compile the
parts on either side. The flag unrolls the layer once for each length. With it, on torch 2.13, an
`nn.LSTM` on the CPU fails to compile for training if its input needs no gradient.
"""

import ast

from dynlint.api import Call, Problem, Rule, is_listed

BAD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = torch.nn.GRU(4, 4)

    def forward(self, x):
        return self.rnn(x)[0].relu()
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.cell = torch.nn.GRUCell(4, 4)

    def forward(self, x):
        state, states = x.new_zeros(4), []
        for step in x:
            state = self.cell(step, state)
            states.append(state)
        return torch.stack(states).relu()
"""

rule = Rule("DYN402", "rnn-module", __doc__, BAD, GOOD)
rule.offers("legacy.recurrent")
rule.in_logs(
    cause="Dynamo does not trace nn.RNN, nn.GRU or nn.LSTM",
    rewrite="compile the parts around it, or loop over nn.GRUCell or nn.LSTMCell",
)


@rule.on_call(
    where=lambda name: "()" in name and is_listed(name.split("()")[0], "recurrent-layers")
)
def check(call: Call) -> Problem:
    layer = call.name.split("()")[0].removeprefix("torch.")
    node = call.node.func if isinstance(call.node, ast.Call) else call.node
    advice = f"set `torch._dynamo.config.allow_rnn = True`, or loop over an `{layer}Cell`"
    because = (node, call.subject)
    return Problem(f"Dynamo doesn't trace `{layer}`", "recurrent-layer", advice, None, because)
