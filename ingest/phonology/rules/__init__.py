"""The language of rewrite rules, and the variants that they give a word."""
