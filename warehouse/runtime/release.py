"""What this release is called, and what it calls a warehouse."""

RELEASE = "0.2.0"
DEFAULT_DB = "coartic.duckdb"
