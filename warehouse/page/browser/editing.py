"""Turns what a person does on the page into rows of `corrections`, and takes it back."""

from collections.abc import Mapping, Sequence
from threading import Lock
from typing import Any

import polars as pl

from coartic.ingest.errors import CoarticError
from coartic.warehouse.page.browser.session import BrowserSession, Standing
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.store.corrections import EXCLUDED, MEASURES, NOTE
from coartic.warehouse.store.waiting_corrections import Entry, RowEdit, WaitingAction, read_action, refused_name

Changes = Mapping[str, Any]  # each measure's new value, or for `note` its text; None removes the row

_ANALYSED = ("f1", "f2", "f3", "f4", "b1", "b2", "b3", "b4")
_BURST_REACH = 0.2  # as in the view `applied_corrections`


class Editor:
    """Makes one correction at a time, and remembers how to undo each."""

    def __init__(self, session: BrowserSession) -> None:
        self._session = session
        self._done: list[WaitingAction] = []
        self._lock = Lock()
        self.n_changes = 0  # by which a tab learns of another's

    @property
    def last_done(self) -> str | None:
        latest = self._done[-1:]  # a copy, since another thread may be undoing it
        return latest[0].description if latest else None

    def correct(self, phone_id: int, stamp: str, what: str, value: Any) -> str:
        """Set a measure, `voicing_time`, `analysis`, `excluded` or `note`; with None, go back to coartic's own."""
        with self._lock:
            standing = self._session.standing()
            tokens = standing.snapshot.token(phone_id)
            [token] = standing.overlay.applied_to(tokens).to_dicts()
            if standing.snapshot.stamp_of(token) != stamp:
                raise CoarticError("a build has changed this token since it was drawn; look at it again")
            if not token["is_speech"]:
                raise CoarticError("a pause or noise takes no correction; choose a phone")
            deed, changes = _changes(standing, token, what, value)
            place = f"{token['label']} at {token['start_time']:.2f} s of {token['recording']}"
            done = self._do(f"{deed}: {place}", _edits(standing, tokens, changes))
            self._require_in_force([phone_id], list(changes))
            return done

    def exclude(self, phone_ids: Sequence[int], is_excluded: bool) -> str:
        with self._lock:
            standing = self._session.standing()
            tokens = standing.snapshot.tokens.filter("is_speech", pl.col("phone_id").is_in(phone_ids))
            edits = _edits(standing, tokens, {EXCLUDED: 1 if is_excluded else None})
            done = self._do(f"{'Exclude' if is_excluded else 'Include'} {counted(len(edits), 'token')}", edits)
            self._require_in_force(phone_ids, [EXCLUDED])
            return done

    def undo(self) -> tuple[str, str | None]:
        """Put back the rows that the last action found. Return what was done, and its token if it had just one."""
        with self._lock:
            if not self._done:
                raise CoarticError("there is nothing to undo")
            action = self._done.pop()
            edits = [edit._replace(before=edit.after, after=edit.before) for edit in action.edits]
            phone_ids = {edit.phone_id for edit in edits}
            entries = self._session.standing().overlay.entries(list(phone_ids))
            if any(entries.get((edit.phone_id, edit.measure)) != edit.before for edit in edits):
                raise CoarticError(f'"{action.description}" is not undone, as a newer correction stands in its place')
            description = f"Undo {action.description}"
            self._record(WaitingAction(description, edits))
            return description, str(min(phone_ids)) if len(phone_ids) == 1 else None

    def _require_in_force(self, phone_ids: Sequence[int], measures: list[str]) -> None:
        """A row that was first made for another phone stays out of force, even when it is made again."""
        rows = self._session.standing().overlay.rows
        is_meant = pl.col("phone_id").is_in(phone_ids) & pl.col("measure").is_in(measures)
        if count := rows.filter(is_meant, ~pl.col("is_applied")).height:
            raise CoarticError(
                f"{counted(count, 'correction')} kept but not applied, as the token was relabelled; "
                "`coartic corrections confirm` applies it"
            )

    def _do(self, description: str, edits: list[RowEdit]) -> str:
        if not edits:
            return "Nothing to change"
        action = WaitingAction(description, edits)
        self._record(action)
        self._done.append(action)
        return description

    def _record(self, action: WaitingAction) -> None:
        refused = refused_name(self._session.record(action))
        self.n_changes += 1
        if refused.exists():
            fault = read_action(refused).fault
            refused.unlink()  # the person is here to be told
            raise CoarticError(f'"{action.description}" was not applied, as {fault}')


def _changes(standing: Standing, token: dict[str, Any], what: str, value: Any) -> tuple[str, Changes]:
    """Return a few words for an action, and the changes that it makes."""
    if what == EXCLUDED:
        return "Exclude" if value else "Include", {EXCLUDED: 1 if value else None}
    if what == NOTE:
        return "Note", {NOTE: str(value or "").strip() or None}
    if what == "analysis":
        return f"Analysis {value}", _analysis(standing, token["phone_id"], value)
    if what not in (*MEASURES, "voicing_time"):
        raise CoarticError(f'"{what}" cannot be corrected')
    if value is None and what == "burst_time":
        return f"Reset {what}", {what: None} | _kept_voicing(standing, token, token["burst_time_raw"])
    if value is None:
        return f"Reset {what}", {what: None}
    if what in ("burst_time", "voicing_time", "vot"):
        changes = _landmarks(standing, token, what, round(float(value), 4))
    else:
        changes = {what: round(float(value), 1)}
    for measure, number in changes.items():
        if not MEASURES[measure].lowest <= number <= MEASURES[measure].highest:
            raise CoarticError(f"{measure} must be {MEASURES[measure]}")
    return ", ".join(f"{measure} = {number:.10g}" for measure, number in changes.items()), changes


def _analysis(standing: Standing, phone_id: int, rank: int) -> Changes:
    """The first analysis is coartic's own, so choosing it removes the corrections."""
    found = standing.snapshot.analyses.filter(phone_id=phone_id, rank=int(rank)).to_dicts()
    if not found:
        raise CoarticError(f"this token has no analysis {rank}")
    values = {} if rank == 1 else found[0]
    given = {measure: round(values[measure], 1) for measure in _ANALYSED if values.get(measure) is not None}
    return dict.fromkeys(_ANALYSED) | given


def _landmarks(standing: Standing, token: dict[str, Any], what: str, seconds: float) -> Changes:
    """Moving one of a stop's two landmarks leaves the other where it is."""
    if not token["is_stop"]:
        raise CoarticError("only a stop before a vowel has a burst and a VOT")
    if what == "burst_time":
        if not token["start_time"] - _BURST_REACH <= seconds <= token["end_time"] + _BURST_REACH:
            raise CoarticError(f"the burst must lie within {_BURST_REACH} s of its stop")
        return {"burst_time": seconds} | _kept_voicing(standing, token, seconds)
    if what == "vot":
        return {"vot": seconds}
    if token["burst_time"] is None:
        raise CoarticError("this stop has no burst yet; point at it and press B")
    return {"vot": round(seconds - token["burst_time"], 4)}


def _kept_voicing(standing: Standing, token: dict[str, Any], burst: float | None) -> dict[str, float]:
    """A VOT that was given counts from the burst, so it must change when that moves."""
    has_given_vot = (token["phone_id"], "vot") in standing.overlay.entries([token["phone_id"]])
    if not has_given_vot or burst is None or token["voicing_time"] is None:
        return {}
    return {"vot": round(token["voicing_time"] - burst, 7)}


def _edits(standing: Standing, tokens: pl.DataFrame, changes: Changes) -> list[RowEdit]:
    """A row whose value changes keeps its note."""
    entries = standing.overlay.entries(tokens["phone_id"].to_list())
    rows = tokens.select("phone_id", "recording", "phone", "start_tick", "end_tick")
    edits = []
    for token in rows.iter_rows(named=True):
        phone_id, identity = token["phone_id"], standing.snapshot.identity(token)
        for measure, value in changes.items():
            before = entries.get((phone_id, measure))
            after: Entry | None
            if value is None:
                after = None
            elif measure == NOTE:
                after = (None, value)
            else:
                after = (float(value), before[1] if before else None)
            if after != before:
                edits.append(RowEdit(phone_id, measure, identity, before, after))
    return edits
