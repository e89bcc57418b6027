"""Which calls write to a log."""

from dynlint.torchdb.tables import names


def is_logging(name: str) -> bool:
    owner, _, method = name.rpartition(".")
    return owner in names("loggers") and method.removesuffix("_once") in names("log-methods")
