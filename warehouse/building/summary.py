"""What a build tells its user at the end."""

from dataclasses import dataclass
from itertools import islice

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import Problem
from coartic.warehouse.store.database import is_synthetic

_PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class Summary:
    is_synthetic: bool
    recordings: int
    hours: float
    speakers: int
    phones: int
    transitions: int
    feature_sets: list[str]
    speaker_rules: list[str]
    missing_words: dict[str, int]
    problems: list[Problem]

    def __str__(self) -> str:
        skipped = sum(problem.severity == "error" for problem in self.problems)
        lines = {
            "recordings": f"{self.recordings:,}" + (" (the synthetic demo)" if self.is_synthetic else ""),
            "speakers": f"{self.speakers:,} ({'; '.join(self.speaker_rules)})",
            "hours": f"{self.hours:.2f}" if self.hours >= 0.1 else f"{self.hours:.4f}",
            "phones": f"{self.phones:,}",
            "transitions": f"{self.transitions:,}",
            "features": ", ".join(self.feature_sets),
            "problems": f"{len(self.problems):,}" + (f" ({skipped:,} skipped)" if skipped else ""),
        }
        if self.missing_words:
            commonest = ", ".join(f"{word} ({count})" for word, count in islice(self.missing_words.items(), 8))
            lines = {"missing": f"{len(self.missing_words):,} words, aligned as spoken noise: {commonest}"} | lines
        text = "\n".join(f"{name:<12} {value}" for name, value in lines.items())
        if len(self.problems) > _PROBLEMS_SHOWN:
            return f'{text}{list_problems(self.problems)}; see them with: coartic sql "from ingest_problems"'
        return text + list_problems(self.problems)


def summarise(con: DuckDBPyConnection) -> Summary:
    [(recordings, hours, speakers, phones, transitions, feature_sets, rules)] = con.execute(
        """select
            count(*),
            seconds(sum(duration)) / 3600,
            (select count(distinct speaker) from stored_voices),
            (select count(*) from stored_phones where kind = 'speech'),
            (select count(*) from stored_transitions),
            (select list(feature_set order by feature_set) from stored_feature_sets),
            list_sort(list(distinct speaker_rule))
        from stored_recordings"""
    ).fetchall()
    missing = dict(con.execute("select word, n_tokens from missing_words order by 2 desc, 1").fetchall())
    return Summary(
        is_synthetic(con),
        recordings,
        hours,
        speakers,
        phones,
        transitions,
        feature_sets or [],
        rules,
        missing,
        stored_problems(con),
    )


def stored_problems(con: DuckDBPyConnection) -> list[Problem]:
    rows = con.execute(
        "select path, line, severity, message from stored_problems order by severity, path, line, message"
    )
    return [Problem(*row) for row in rows.fetchall()]


def list_problems(problems: list[Problem]) -> str:
    """Return the first few problems, each on a new line."""
    lines = [str(problem) for problem in problems[:_PROBLEMS_SHOWN]]
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(f"and {len(problems) - _PROBLEMS_SHOWN:,} more")
    return "".join(f"\n  {line}" for line in lines)
