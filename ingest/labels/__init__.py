"""A reader for each label format, and the rules that turn their tiers into phones."""
