"""A phone set from the user's table."""

import re
from pathlib import Path

from coartic.ingest.errors import InputError
from coartic.ingest.phonology.phonesets.ipa import BROAD_CLASSES, PhoneInfo, describe_ipa, implied_features
from coartic.ingest.tables import LINE, column_name, read_table
from coartic.ingest.text import quoted

PHONE = ("phone", "phoneme", "label", "symbol", "segment")
CLASS = ("broad_class", "class", "phone_class", "manner", "type")
COLUMNS = {"phone", "broad_class", "ipa", "features"}
CATEGORIES = {"place", "manner", "voicing", "height", "backness", "rounding", "length", "tone", "stress"}
YES = {"+", "1", "1.0", "1,0", "y", "yes", "true", "x"}
NO = {"", "-", "−", "–", "0", "0.0", "0,0", "n", "no", "false", "na", "n/a", "#n/a", "null"}
CLASS_NAMES = {"plosive": "stop", "plosives": "stop"} | {f"{name}s": name for name in BROAD_CLASSES}


def read_phone_table(path: Path, encoding: str | None) -> dict[str, PhoneInfo]:
    """Read `phone` with `broad_class`, `ipa` or both. Features come from `features`, `CATEGORIES` and +/- columns."""
    table = read_table(path, PHONE, optional=[CLASS], encoding=encoding)
    if not {"broad_class", "ipa"} & set(table.columns):
        raise InputError(path, "needs a column broad_class or ipa beside phone")
    binary = [name for name in table.columns if name != LINE and set(table[name].str.to_lowercase()) <= YES | NO]
    table = table.select(name for name in table.columns if name in {LINE, *COLUMNS, *CATEGORIES, *binary})
    phones: dict[str, PhoneInfo] = {}
    for row in table.iter_rows(named=True):
        line = row.pop(LINE)
        phone = row.pop("phone")
        info = _describe(row, path, line) if phone else None
        if info and phones.setdefault(phone, info) != info:
            raise InputError(path, f"describes {quoted(phone)} a second time, differently; keep one row", line)
    if not phones:
        raise InputError(path, "gives no phone a class; fill in broad_class or ipa")
    return phones


def _describe(row: dict[str, str], path: Path, line: int) -> PhoneInfo | None:
    ipa = row.pop("ipa", "").strip("/[]")
    named = column_name(row.pop("broad_class", ""))
    spelt = describe_ipa(ipa)
    if ipa and not spelt and not named:
        raise InputError(path, f"{quoted(ipa)} is not one phone in IPA; correct it, or give its broad_class", line)
    broad_class = CLASS_NAMES.get(named, named) or (spelt.broad_class if spelt else "")
    if not broad_class:
        return None
    features = set(spelt.features) if spelt else set()
    if spelt and broad_class in BROAD_CLASSES:
        features -= implied_features(spelt.broad_class)
    features |= implied_features(broad_class) | set(re.findall(r"\w+", row.pop("features", "").casefold()))
    for column, cell in row.items():
        value = cell.casefold()
        if value not in NO:
            features.add(column if value in YES else f"{column}_{column_name(value)}")
    return PhoneInfo(ipa if spelt else None, broad_class, frozenset(features))
