"""Broad classes and articulatory features for the labels of a corpus."""

from coartic.ingest.phonology.phonesets.ipa import PhoneInfo
from coartic.ingest.phonology.phonesets.sets import NAMES, PhoneSet, load_phone_set

__all__ = ["NAMES", "PhoneInfo", "PhoneSet", "load_phone_set"]
