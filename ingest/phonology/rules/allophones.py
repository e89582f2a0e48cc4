"""TIMIT's narrow labels, and the phones of an ARPAbet lexicon that each is a way of saying."""

from coartic.ingest.phonology.phonesets.alphabets import ARPABET

UNRELEASED = "\u031a"
REDUCED_VOWEL = "IX"
R_COLOURED = "ER"  # a lexicon has it too, but TIMIT also writes it for the /r/ of "year"
GLOTTAL_STOP = "Q"  # where it is no /t/, it only starts a vowel
SYLLABIC = {"EL": "L", "EM": "M", "EN": "N", "ENG": "NG"}  # a lexicon writes a reduced vowel before the consonant
CLOSURES = {label.upper(): label[0].upper() for label, ipa in ARPABET.items() if ipa.endswith(UNRELEASED)}
# In place of any other phone, a label counts as the first of its own.
ALLOPHONES: dict[str, tuple[str, ...]] = {
    "AX": ("AH",),
    "AX-H": ("AH", "AX"),
    REDUCED_VOWEL: ("AH", "AX", "IH"),
    "AXR": (R_COLOURED, "R"),
    R_COLOURED: (R_COLOURED, "R"),
    "UX": ("UW",),
    "HV": ("HH",),
    "DX": ("D", "T"),
    "NX": ("N",),
    GLOTTAL_STOP: ("T",),
    **{label: (phone,) for label, phone in (SYLLABIC | CLOSURES).items()},
}


def is_release(closure: str, label: str) -> bool:
    """Say whether a label is the stop or the affricate that a closure begins."""
    if closure not in CLOSURES or label in CLOSURES:
        return False
    return ARPABET.get(label.lower(), "").startswith(ARPABET[closure.lower()].removesuffix(UNRELEASED))
