"""Decision trees that cluster the states of units in context."""
