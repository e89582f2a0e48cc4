"""The largest phone inventory that the study takes."""

from collections.abc import Collection

from coartic.ingest.errors import CoarticError

MAX_PHONES = 500


def check_phone_count(phones: Collection[str]) -> None:
    if len(phones) > MAX_PHONES:
        raise CoarticError(
            f"the held-out study takes up to {MAX_PHONES} distinct phones, and this corpus has "
            f"{len(phones):,}; check that the phone tier is the right one, or build with --no-heldout"
        )
