"""A static linter for code that breaks TorchDynamo."""

__version__ = "0.1.0"
