"""Schema migrations, macros, views and reports, as SQL files."""
