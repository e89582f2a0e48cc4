"""A user's script that makes one call: a JSON file gives the function's name, its arguments and its keywords."""

import json
import sys
from operator import attrgetter
from pathlib import Path

import coartic.warehouse

if __name__ == "__main__":
    name, arguments, keywords = json.loads(Path(sys.argv[1]).read_text())
    attrgetter(name)(coartic.warehouse)(*arguments, **keywords)
