"""The other parts of a training run: optimizers and their kin, and distributed wrappers."""
