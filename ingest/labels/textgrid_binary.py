"""TextGrids that Praat saved as binary files: big-endian numbers, and strings that follow their length."""

import struct

from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.records import RawTier
from coartic.ingest.timing import ticks_of

_HEADING = b"ooBinaryFile\x08TextGrid"
_WIDE = 0xFFFF  # in place of a length: the true length and UTF-16 follow


class _BinaryReader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = len(_HEADING)

    def take(self, layout: str) -> tuple:
        values = struct.unpack_from(">" + layout, self.data, self.position)
        self.position += struct.calcsize(">" + layout)
        return values

    def string(self, length_layout: str = "H") -> str:
        (length,) = self.take(length_layout)
        if length != _WIDE:
            return self.take(f"{length}s")[0].decode("latin-1")
        # The length counts characters, and one outside the basic plane takes two units.
        (length,) = self.take("H")
        text = self.data[self.position : self.position + 4 * length].decode("utf-16-be", "replace")[:length]
        return self.take(f"{len(text.encode('utf-16-be'))}s")[0].decode("utf-16-be")

    def tier(self) -> RawTier:
        times = {"IntervalTier": "dd", "TextTier": "d"}[self.string("B")]
        tier = RawTier(self.string(), role=None if times == "dd" else "other")
        (size,) = self.take("16xI")  # after the tier's start and end
        for _ in range(size):
            ticks = ticks_of(self.take(times))
            tier.add(ticks[0], ticks[-1], self.string())
        return tier


def parse_binary(data: bytes, path: StrPath) -> list[RawTier]:
    if not data.startswith(_HEADING):
        raise InputError(path, "is a Praat object other than a TextGrid; save the TextGrid on its own")
    reader = _BinaryReader(data)
    try:
        (has_tiers,) = reader.take("16x?")  # after the file's start and end
        (size,) = reader.take("I") if has_tiers else (0,)
        tiers = [reader.tier() for _ in range(size)]
        if reader.position == len(data):
            return tiers
    except (struct.error, KeyError, ValueError):
        pass
    raise InputError(path, f"is a binary TextGrid that is damaged or cut off at byte {reader.position}; copy it again")
