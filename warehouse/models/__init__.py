"""The numerical models. They take and give arrays, and know neither the database nor the command line."""
