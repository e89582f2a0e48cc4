"""The layers of a neural speech model as feature sets: all that needs no PyTorch."""
