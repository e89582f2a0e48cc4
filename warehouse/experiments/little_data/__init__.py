"""Phone recognition from little speech: the experiment `scarcity`."""
