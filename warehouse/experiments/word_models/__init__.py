"""Small-vocabulary recognition: whole-word HMMs, word graphs, and rescoring by trajectory models."""
