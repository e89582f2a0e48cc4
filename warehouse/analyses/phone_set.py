"""Stores the corpus's phone set."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import Problem
from coartic.ingest.phonology.phonesets import PhoneInfo, PhoneSet, load_phone_set
from coartic.warehouse.store.arrow import arrow_array, insert, list_array
from coartic.warehouse.store.problems import replace_problems


def speech_phones(con: DuckDBPyConnection) -> list[str]:
    return [
        phone for (phone,) in con.execute("select distinct phone from stored_phones where kind = 'speech'").fetchall()
    ]


def store_phone_set(con: DuckDBPyConnection, choice: str | Path | None = None, encoding: str | None = None) -> PhoneSet:
    """Describe the stored phones by a named set, a table, or the set that their labels suggest."""
    phone_set = load_phone_set(speech_phones(con), choice, encoding)
    known, blank = list(phone_set.phones.values()), [None] * len(phone_set.unknown)
    rows = {
        "phone": [*phone_set.phones, *phone_set.unknown],
        "ipa": [*(info.ipa for info in known), *blank],
        "broad_class": [*(info.broad_class for info in known), *blank],
        "features": text_lists([sorted(info.features) for info in known] + [[]] * len(blank)),
    }
    con.execute("delete from stored_phone_classes")
    insert(con, "stored_phone_classes", rows, phone_set=phone_set.name)
    replace_problems(con, "phone set", [_unknown_phones(phone_set)] if phone_set.unknown else [])
    return phone_set


def stored_phone_set(con: DuckDBPyConnection) -> PhoneSet:
    rows = con.execute("select phone_set, phone, ipa, broad_class, features from stored_phone_classes").fetchall()
    known = {phone: PhoneInfo(ipa, broad, frozenset(features)) for _, phone, ipa, broad, features in rows if broad}
    return PhoneSet(rows[0][0] if rows else "none", known, tuple(sorted(row[1] for row in rows if not row[3])))


def text_lists(lists: list[list[str]]) -> pa.Array:
    return list_array(np.cumsum([0, *map(len, lists)]), arrow_array([text for texts in lists for text in texts]))


def _unknown_phones(phone_set: PhoneSet) -> Problem:
    listed = " ".join(phone_set.unknown[:30]) + (" ..." if len(phone_set.unknown) > 30 else "")
    cause = "no known phone set fits" if phone_set.name == "none" else f"the phone set {phone_set.name} lacks"
    remedy = "they have no broad class (`coartic report phone-set` lists them); name a set or a CSV with --phone-set"
    return Problem("phones", None, "warning", f"{cause} {listed}, so {remedy}")
