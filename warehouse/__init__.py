"""The warehouse: building it, opening it and reporting on it."""
