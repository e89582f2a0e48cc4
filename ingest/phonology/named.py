"""The labels whose kind the user names."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology.doubts import DOUBTFUL
from coartic.ingest.phonology.labels import Convention, clean
from coartic.ingest.records import PhoneKind
from coartic.ingest.text import quoted

LabelList = str | Iterable[str] | None
LABEL_LISTS: dict[str, PhoneKind] = {"pause_labels": "pause", "noise_labels": "unknown", "speech_labels": "speech"}

# Quotes count only around a comma, since X-SAMPA marks stress with one.
_ITEM = re.compile(r'\s*"([^"]*,[^"]*)"\s*(?=,|$)|([^,]+)')


def labels_in(value: LabelList) -> list[str]:
    """Return the labels of a list option. One that has a comma stands in double quotes, unless it is just a comma."""
    texts = [value or ""] if value is None or isinstance(value, str) else map(str, value)
    labels = []
    for text in texts:
        labels += [text] if text == "," else [in_quotes or bare for in_quotes, bare in _ITEM.findall(text)]
    return list(dict.fromkeys(clean(label) for label in labels if label.strip()))


def list_text(labels: Iterable[str]) -> str:
    """Write labels as `labels_in` reads them."""
    return ",".join(f'"{label}"' if "," in label else label for label in labels)


def named_kinds(options: Mapping[str, Any]) -> dict[str, PhoneKind]:
    """Return the kind of each label in the `LABEL_LISTS` of some options."""
    kinds: dict[str, PhoneKind] = {}
    for name, kind in LABEL_LISTS.items():
        for label in labels_in(options.get(name)):
            if kinds.setdefault(label, kind) != kind:
                raise CoarticError(
                    f"{quoted(label)} is in two of --pause-labels, --noise-labels and --speech-labels; leave it in one"
                )
    return kinds


def named_convention(named: dict[str, PhoneKind], phone_set: str | None, encoding: str | None) -> Convention:
    """Return the convention that holds just what the user says, by the lists and by `--phone-set`."""
    kinds = _declared_phones(phone_set, encoding) | named
    return Convention(named=tuple(sorted(kinds.items())))


def _declared_phones(phone_set: str | None, encoding: str | None) -> dict[str, PhoneKind]:
    """Return the doubtful labels that `--phone-set` makes phones: DISC's, or those with a class in a table."""
    if not phone_set or phone_set == "auto":
        return {}
    from coartic.ingest.phonology.phonesets import NAMES, load_phone_set
    from coartic.ingest.phonology.phonesets.ipa import BROAD_CLASSES

    described = load_phone_set(DOUBTFUL, phone_set, encoding)
    if described.name in NAMES and described.name != "disc":
        return {}  # IPA and SAMPA can spell `gb`, which does not make it a phone
    return {label: "speech" for label, info in described.phones.items() if info.broad_class in BROAD_CLASSES}
