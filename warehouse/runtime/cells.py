"""Values as people read them in a table."""

import re
from typing import Any

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")  # they would break a line, or steer the terminal


def cell_text(value: Any) -> str:
    """Return a value as people read it: five significant digits or more, and nothing for NULL."""
    if value is None:
        return ""
    if isinstance(value, list | tuple):
        return f"[{', '.join('NULL' if item is None else cell_text(item) for item in value)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{cell_text(key)}: {cell_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, float):
        return f"{value:.5g}" if abs(value) < 10 else f"{value:.3f}".rstrip("0").rstrip(".")
    return _CONTROL_CHARACTERS.sub(" ", str(value))
