"""Stamps: short texts that change whenever a file, or anything else that a result was made from, does."""

import hashlib
import os

_SAMPLED_BLOCKS = 8
_BLOCK_BYTES = 1024


def file_stamp(status: os.stat_result) -> str:
    """Change whenever a file may have, without reading it.

    Size and time are not enough: clips of one length from an archive share both. No program can set the other two.
    """
    return f"{status.st_size:x}-{status.st_mtime_ns:x}-{status.st_ctime_ns:x}-{status.st_ino:x}"


def sampled_digest(path: str | os.PathLike[str]) -> str:
    """Digest a file's size and a few evenly spaced blocks: enough to know a sound file again under any name."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as the reads)
        size = os.fstat(file.fileno()).st_size
        digest = hashlib.blake2b(str(size).encode(), digest_size=8)
        for block in range(_SAMPLED_BLOCKS):
            file.seek(size * block // _SAMPLED_BLOCKS)
            digest.update(file.read(_BLOCK_BYTES))
    return digest.hexdigest()


def content_stamp(*parts: object) -> str:
    """Digest any values whose `repr` shows all of them, and is the same in every process."""
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=8).hexdigest()
