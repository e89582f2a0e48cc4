"""What a build tells its user at the end."""

from collections import Counter
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import Problems
from coartic.warehouse.alignment.missing_words import describe_missing
from coartic.warehouse.store.builds import is_synthetic
from coartic.warehouse.store.feature_sets import feature_set_names
from coartic.warehouse.store.problems import stored_problems

_TOTALS = """
    select
        count(*),
        seconds(sum(duration)) / 3600,
        (select count(distinct speaker) from stored_voices),
        (select count(*) from stored_phones where kind = 'speech'),
        (select count(*) from stored_transitions),
        list_sort(list(distinct speaker_rule))
    from stored_recordings
"""


@dataclass(frozen=True, repr=False)
class Summary:
    """What the warehouse holds after a build. Printed, it is what the command line shows."""

    is_synthetic: bool
    recordings: int
    hours: float
    speakers: int
    phones: int
    transitions: int
    feature_sets: list[str]
    speaker_rules: list[str]
    missing_words: Counter[str]
    problems: Problems
    changes: list[str]

    def __repr__(self) -> str:
        lines = {
            "missing": describe_missing(self.missing_words),
            "recordings": f"{self.recordings:,}" + (" (the synthetic demo)" if self.is_synthetic else ""),
            "speakers": f"{self.speakers:,} ({'; '.join(self.speaker_rules)})",
            "hours": f"{self.hours:.2f}" if self.hours >= 0.1 else f"{self.hours:.4f}",
            "phones": f"{self.phones:,}",
            "transitions": f"{self.transitions:,}",
            "features": ", ".join(self.feature_sets),
            "changes": ("\n" + " " * 13).join(self.changes),
            "problems": self.problems.tally() + self.problems.listing('coartic sql "from ingest_problems"'),
        }
        return "\n".join(f"{name:<12} {value}" for name, value in lines.items() if value)


def summarise(con: DuckDBPyConnection, changes: list[str]) -> Summary:
    [(recordings, hours, speakers, phones, transitions, speaker_rules)] = con.execute(_TOTALS).fetchall()
    missing = con.execute("select word, n_tokens from missing_words order by n_tokens desc, word").fetchall()
    return Summary(
        is_synthetic=is_synthetic(con),
        recordings=recordings,
        hours=hours,
        speakers=speakers,
        phones=phones,
        transitions=transitions,
        feature_sets=feature_set_names(con),
        speaker_rules=speaker_rules,
        missing_words=Counter(dict(missing)),
        problems=stored_problems(con),
        changes=changes,
    )
