"""A warehouse's clusterings of triphone states: trees that it grows, its aligner's, and other programs'."""
