"""Classes, instances and containers."""
