"""A small synthetic corpus, whose planted boundaries, pitch and formants are known."""

from coartic.ingest.demo.corpus import write_demo
from coartic.ingest.demo.planning import Planted, plant_demo

__all__ = ["Planted", "plant_demo", "write_demo"]
