"""The commands under `coartic experiment`."""
