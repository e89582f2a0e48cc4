"""Finds the speakers of a corpus whose folders are all named for tasks or sessions, as in `wordlist/S01.wav`."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from coartic.ingest.corpus.folder_names import kind_of_folder

# A task that fills one file, which is then named for who does it. In `fast/` and `slow/`, files are named for prompts.
_WHOLE_TASK = re.compile(r"list|passage|interview|story|narrative|retell|conversation|dialog|monologue|spont", re.I)


def are_tasks(folders: Collection[tuple[str, ...]]) -> bool:
    kinds = {kind_of_folder(part, ()) for folder in folders for part in folder}
    return len(folders) > 1 and all(folders) and "occasion" in kinds and kinds <= {"occasion", "set"}


def people_in_file_names(names: Sequence[str], listed: Collection[str]) -> dict[str, str]:
    """Return the speaker that each recording's own name gives, if most do. A spelling holds whatever its case."""
    stems = {name: name.rpartition("/")[2] for name in names}
    people = {name: person for name, stem in stems.items() if (person := _person_in(stem, listed))}
    if 2 * len(people) <= len(names) and any(_WHOLE_TASK.search(name.rpartition("/")[0]) for name in names):
        people = {name: _without_task(stem) for name, stem in stems.items()}
        uses = Counter(map(str.casefold, people.values()))
        do_recur = 2 * sum(count for count in uses.values() if count > 1) > len(names)
        if not do_recur or not all(re.fullmatch(r"\D+", person) for person in people.values()):
            return {}
    if 2 * len(people) <= len(names):
        return {}
    spellings = {person.casefold(): person for person in sorted(people.values(), reverse=True)}
    return {name: spellings[person.casefold()] for name, person in people.items()}


def _person_in(stem: str, listed: Collection[str]) -> str | None:
    parts = [stem, *re.split(r"[-_ .]", stem)]
    return next((part for part in parts if part in listed or kind_of_folder(part, ()) == "person"), None)


def _without_task(stem: str) -> str:
    return "_".join(part for part in re.split(r"[-_ .]", stem) if kind_of_folder(part, ()) != "occasion")
