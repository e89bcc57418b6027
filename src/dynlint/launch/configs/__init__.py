"""OmegaConf and Hydra, over trees of plain dicts and lists."""
