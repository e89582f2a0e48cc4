"""What a sound warehouse looks like. `sql/checks/TABLE.sql` measures each recording; a rule bounds one measure."""

from typing import NamedTuple


class CheckRule(NamedTuple):
    """Most measures count faults, and so must be 0. A measure that is NULL passes."""

    measure: str
    description: str
    lowest: float = 0
    highest: float = 0


class CheckResult(NamedTuple):
    """A rule's outcome for a table, view or macro, with the recordings that break it."""

    table: str
    rule: str
    passed: bool
    recordings: list[str]


_UNIQUE = CheckRule("copies", "ids are unique", lowest=1, highest=1)
_RECORDED = CheckRule("without_recording", "each belongs to a recording")
_ORDERED = CheckRule("out_of_order", "intervals are in order, apart, and inside the recording")
_FINITE = CheckRule("not_finite", "values are finite or NULL")

RULES = {
    "recordings": [
        _UNIQUE,
        CheckRule("without_speaker", "each has a speaker"),
        CheckRule("without_frames", "the frames that were computed for each exist"),
        CheckRule("seconds", "each lasts at most a week", highest=7 * 24 * 3600),
    ],
    "words": [_UNIQUE, _RECORDED, _ORDERED],
    "phones": [
        _UNIQUE,
        _RECORDED,
        CheckRule("without_word", "their words exist"),
        _ORDERED,
        CheckRule("longest_seconds", "no speech phone lasts over 5 s", highest=5),
        CheckRule(
            "median_seconds", "a recording's median speech phone lasts from 10 ms to 2 s", lowest=0.01, highest=2
        ),
    ],
    "transitions": [
        _UNIQUE,
        CheckRule("without_phones", "their phones exist and meet at the boundary"),
        CheckRule("out_of_order", "the boundary lies inside"),
    ],
    "frames": [
        CheckRule("misnumbered", "each frame is there once"),
        _RECORDED,
        CheckRule("wrong_width", "each has its feature set's channels"),
        _FINITE,
        CheckRule("not_stamped_once", "a recording has one stamp for each feature set"),
    ],
    "fits": [
        CheckRule("copies", "a transition has at most one for each channel", lowest=1, highest=1),
        CheckRule("without_transition", "each belongs to a transition"),
        CheckRule("without_channel", "each belongs to a channel"),
        CheckRule("without_frames", "the frames that they were fitted to exist"),
        CheckRule("breaks_out_of_range", "break points are in order and inside the transition"),
        _FINITE,
    ],
    "trajectories": [CheckRule("copies", "each is there once", lowest=1, highest=1)],
    "places": [
        CheckRule("unplaced", "each speech phone has its place in a phrase"),
        CheckRule("without_unit", "their syllables and phrases exist"),
    ],
}
