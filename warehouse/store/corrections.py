"""What the table `corrections` takes, and which of its rows are not in force."""

from typing import NamedTuple

from duckdb import DuckDBPyConnection

from coartic.warehouse.runtime.progress import counted, warn

EXCLUDED = "excluded"
NOTE = "note"
AT_FAVE_POINT = {"fave_f1": "f1", "fave_f2": "f2", "fave_f3": "f3"}  # and the column of `fave_vowels` that each is for
_FAULTS_SHOWN = 3


class MeasureRange(NamedTuple):
    lowest: float
    highest: float
    unit: str

    def __str__(self) -> str:
        return f"from {self.lowest:.0f} to {self.highest:.0f} {self.unit}"


# The table's own checks say the same, to any client.
MEASURES = {
    "f0": MeasureRange(10, 5000, "Hz"),
    **dict.fromkeys(("f1", "f2", "f3", "f4", *AT_FAVE_POINT), MeasureRange(20, 24_000, "Hz")),
    **dict.fromkeys(("b1", "b2", "b3", "b4"), MeasureRange(10, 24_000, "Hz")),
    "vot": MeasureRange(-0.999, 0.999, "seconds"),
    "burst_time": MeasureRange(0, 1_000_000, "seconds into the recording"),
}


def describe_measures() -> str:
    spans = dict.fromkeys(MEASURES.values())
    names = (", ".join(name for name in MEASURES if MEASURES[name] == span) for span in spans)
    ranges = "; ".join(f"{listed} {span}" for listed, span in zip(names, spans, strict=True))
    return f"{ranges}; {EXCLUDED} with the value 1; or {NOTE} with no value"


def warn_of_unapplied(con: DuckDBPyConnection) -> None:
    query = "select phone_id, measure, fault from correction_status where fault is not null order by all"
    rows = con.execute(query).fetchall()
    if not rows:
        return
    examples = "".join(f"\n  {measure} of {phone_id}: {fault}" for phone_id, measure, fault in rows[:_FAULTS_SHOWN])
    warn(
        f"warning: {counted(len(rows), 'correction')} kept but not applied; see the view `correction_status`. "
        f"Delete any that is wrong; `coartic corrections confirm` applies those of changed tokens{examples}"
    )
