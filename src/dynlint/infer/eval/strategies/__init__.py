"""The two kinds of run, which share all of Python's semantics but what `Strategy` lists.

A *summary* run asks what can break for some user of a class. It takes every path that a user
could switch on, interprets a function once for each kind of arguments, and treats containers as
values. It is cheap, and its findings hold for every caller, but it never makes anything ready.

A *concrete* run asks what happens with given arguments. It follows one program call by call,
with objects that are changed in place, and whatever it can't follow leaves a gap.
"""
