"""Hidden Markov models with Gaussian mixtures: training, scoring and model files."""
