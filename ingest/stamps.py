"""Stamps: short texts that change whenever a file, or anything else that a result was made from, does."""

import hashlib
import os


def file_stamp(status: os.stat_result) -> str:
    return f"{status.st_size:x}-{status.st_mtime_ns:x}"


def content_stamp(*parts: object) -> str:
    """Digest any values whose `repr` shows all of them, and is the same in every process."""
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=8).hexdigest()
