"""torch.nn: modules, what they hold, and the layers that torch ships."""
