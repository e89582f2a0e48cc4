"""A reader for each label format, and the repair and grouping of the tiers that they give."""
