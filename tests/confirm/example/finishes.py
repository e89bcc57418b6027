"""Last steps that a run names on its command line."""


def rescale(hidden):
    return hidden / hidden.abs().max().item()
