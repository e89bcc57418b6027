"""A model of Dynamo's cache of compiled graphs, for a program that is followed call by call.

A loop of a million steps can't be traced a million times, and need not be. Dynamo keeps each graph
with *guards* on the values that tracing read, and compiles again only when a call fails them all.
The same is done here, which gives three things at once: a trace for each class of call, the sizes
and numbers that become symbols because they vary, and the number of times that code is compiled.

    sources.py   paths to the values that a trace read, and the form of each value
    guards.py    the guards of one trace
    symbols.py   automatic dynamic shapes
    calls.py     what happens on a call: reuse a trace, or make one
    limits.py    the limit on recompiles, and what to blame for reaching it
    data.py      values that may vary for all that is known, such as the sizes of a batch
"""
