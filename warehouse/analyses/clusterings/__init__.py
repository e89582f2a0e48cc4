"""Likelihood-based state tying. `model` looks contexts up, `growth` grows a tree; neither knows a database."""
