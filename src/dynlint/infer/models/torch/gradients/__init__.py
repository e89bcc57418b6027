"""The backward pass, as far as compiling changes what it allows.

The default backend traces the backward pass of each graph when it compiles the forward pass,
whether or not anything calls `backward`. The whole graph then becomes one node for autograd, which
frees its saved tensors at once and has no second derivative. So a program's tensors carry a `Flow`:

    tracking.py   gives each result its flow, from torchdb/gradients.toml
    graphs.py     what the backend refuses in one trace, and what is left of the trace for later

compiled/backward.py follows the backward passes that reach a compiled call.
"""
