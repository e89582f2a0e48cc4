"""Tables derived from what a warehouse already holds."""
