"""Finds another program's symbol for each of a warehouse's phones."""

from collections.abc import Iterable

from coartic.ingest.phonology.labels import kind_of
from coartic.warehouse.analyses.clusterings.statistics import PAUSE_SYMBOL, UNKNOWN_SYMBOL


class SymbolFinder:
    """Spells the warehouse's `phones` in another program's `symbols`.

    ARPAbet comes in either case, but in SAMPA case tells phones apart. So case is ignored only where one side is all
    in capitals and the other all in small letters.
    """

    def __init__(self, symbols: set[str], phones: Iterable[str]) -> None:
        self.symbols = symbols
        ours = "".join(phone for phone in phones if phone not in (PAUSE_SYMBOL, UNKNOWN_SYMBOL))
        without_positions = (symbol.split("_")[0] for symbol in symbols)
        theirs = "".join(symbol for symbol in without_positions if kind_of(symbol) == "speech")
        self.ignores_case = (ours.isupper() and theirs.islower()) or (ours.islower() and theirs.isupper())

    def of(self, phone: str, stress: int | None = None, position: str | None = None) -> str:
        """Return the most specific symbol that there is for a phone, such as `AH1_B`, or else the phone itself."""
        if phone in (PAUSE_SYMBOL, UNKNOWN_SYMBOL):
            return self._of_non_speech(phone)
        for base in (phone, phone.swapcase()) if self.ignores_case else (phone,):
            for symbol in (f"{base}{stress}_{position}", f"{base}{stress}", f"{base}_{position}", base):
                if symbol in self.symbols:
                    return symbol
        return phone

    def _of_non_speech(self, phone: str) -> str:
        """Unknown speech falls back on a pause. The usual names come first, and HTK's short pause last."""

        def rank(symbol: str) -> tuple[bool, bool, str]:
            is_usual = symbol.lower() in (phone, "pau")
            is_short_pause = symbol.lower() == "sp"
            return not is_usual, is_short_pause, symbol

        for kind in ("unknown", "pause") if phone == UNKNOWN_SYMBOL else ("pause",):
            candidates = [symbol for symbol in self.symbols if kind_of(symbol) == kind]
            if candidates:
                return min(candidates, key=rank)
        return PAUSE_SYMBOL
