"""A training run, from Hydra's settings to a folder of results."""
