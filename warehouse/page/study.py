"""The findings on coarticulation, and the context-size study, as one HTML page that needs no other file."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Annotated, Unpack

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.ingest.outputs import Outputs
from coartic.warehouse.page.exhibits import Exhibit, Exhibits, prose
from coartic.warehouse.page.findings import Finding, findings_in, findings_in_layers
from coartic.warehouse.page.methods import SOURCE, TERMS, methods_paragraph
from coartic.warehouse.runtime.options import Db, FeatureSetName, Limits, Overwrite, StudiedChannels, names_in
from coartic.warehouse.runtime.progress import each_warning_once, step
from coartic.warehouse.runtime.release import DEFAULT_DB, RELEASE
from coartic.warehouse.runtime.signatures import Argument, public
from coartic.warehouse.store import queries
from coartic.warehouse.store.builds import is_synthetic
from coartic.warehouse.store.database import open_warehouse
from coartic.warehouse.store.feature_sets import choose_feature_set, feature_set_names
from coartic.warehouse.store.replacements import require_intact
from coartic.warehouse.store.results import stale_study_notes
from coartic.warehouse.store.schema import object_names
from coartic.warehouse.store.study_scope import describe_unshared, layers_by_model, studied_sets, studying

# Each section's reports and plots, in order. A plot is drawn for each feature set, except a model's many layers.
SECTIONS = {
    "Coarticulation": [
        ("report", "coarticulation"),
        ("report", "coarticulation-profile"),
        ("report", "coarticulation-channels"),
        ("report", "coarticulation-speakers"),
    ],
    "Context sizes": [("report", "levels"), ("plot", "diphone"), ("report", "global-mse"), ("report", "definiteness")],
    "Diphones": [
        ("plot", "scatter"),
        ("report", "correlations"),
        ("report", "diphone-spreads"),
        ("report", "biphone-wins"),
    ],
    "Broad classes": [("report", "from-class"), ("report", "to-class"), ("plot", "class-errors")],
    "Held out": [
        ("plot", "learning-curves"),
        ("report", "context-gains"),
        ("report", "heldout"),
        ("report", "heldout-contexts"),
        ("plot", "trajectory"),
    ],
    "Trees": [("report", "clusterings"), ("plot", "tree"), ("report", "tree-questions")],
    "Phones": [("report", "phone-set")],
}
_STYLE = """
body { font: 16px/1.5 system-ui, "DejaVu Sans", sans-serif; color: #1a1a1a; background: #fff; max-width: 62rem;
  margin: 0 auto; padding: 1rem 1rem 4rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
nav a { margin-right: 1rem; display: inline-block }
dt { font-weight: bold; margin-top: .5rem }
li { margin: .35rem 0 }
figure { margin: 1.75rem 0 }
figcaption { margin-bottom: .5rem }
img { max-width: 100%; height: auto }
.rows { overflow: auto }
.long { max-height: 30rem; border-bottom: 1px solid #ccc }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: .15rem .6rem; text-align: left }
th { position: sticky; top: 0; background: #e8eef3 }
tbody tr:nth-child(even) { background: #f6f8fa }
.number { text-align: right }
.note, footer { color: #555; font-size: .875rem }
@media print { .long { max-height: none } nav { display: none } }
"""
_CORPUS = """
    select (select corpus from builds order by build desc limit 1), count(*), sum(duration) / 3600,
        (select count(*) from speakers) from recordings
"""
# Several exhibits stand on each of these views. A temporary table of its name serves them all from one computing.
# A temporary view would pass for an analyst's own, and the levels would then be scored again for each exhibit.
_SHARED_VIEWS = ("dynamic_diphone_errors", "coarticulation_readings")
_PARTS_OF_READINGS = """
    create temp table coarticulation_profiles as from coarticulation_readings where position is not null;
    create temp table coarticulation_points as from coarticulation_readings
    where position is null or position in (select position from reading_points where is_summarised and delay = 0)
"""


@public
def write_page(
    out: Annotated[StrPath, Argument("The .html file.")],
    db: Db = DEFAULT_DB,
    *,
    feature_set: FeatureSetName = None,
    channels: StudiedChannels = None,
    overwrite: Overwrite = False,
    **limits: Unpack[Limits],
) -> Path:
    """Write the findings in every feature set, with each table and plot, as one HTML page. Return its path."""
    path = Path(out)
    if path.suffix.lower() not in (".html", ".htm"):
        raise CoarticError(f"{path} is not the name of a page; end it in .html")
    outputs = Outputs("page", [path], overwrite=overwrite)
    with open_warehouse(db, **limits) as con, studying(con, feature_set, channels), each_warning_once():
        choose_feature_set(con)  # refuses a warehouse with no frames
        page = "\n".join(_Page(con, feature_set, bool(names_in(channels))).lines())
    with outputs.writing_one(path) as draft:
        draft.write_text(page, encoding="utf-8")
    return path


class _Page:
    def __init__(self, con: DuckDBPyConnection, feature_set: str | None, has_own_channels: bool) -> None:
        self.con = con
        self.views = object_names(con)
        self.is_upgraded = "coarticulation" in self.views
        list_sets = studied_sets if self.is_upgraded else feature_set_names
        names = [feature_set] if feature_set else list_sets(con)
        self.feature_sets = sorted(names, key=lambda name: name != "mfcc")
        self.models = layers_by_model(names)
        layers = {name for of_model in self.models.values() for name in of_model.values()}
        self.drawn_sets = [name for name in self.feature_sets if name not in layers]
        with_units = {
            name for (name,) in con.execute("select feature_set from channels where unit not null").fetchall()
        }
        self.sets_with_units = [name for name in self.drawn_sets if name in with_units]
        [(n_speakers,)] = con.execute("select count(*) from speakers").fetchall()
        self.sets_by_speaker = self.drawn_sets if n_speakers > 1 else []
        self.exhibits = Exhibits(con, self.feature_sets)
        self.sections = {heading: self._exhibits_of(listed) for heading, listed in SECTIONS.items()}
        if has_own_channels:  # the build stored those errors for the default ones
            del self.sections["Held out"]
            self.sections["Context sizes"].remove(Exhibit("definiteness"))

    def lines(self) -> Iterator[str]:
        with step("Writing the page", len(self.sections) + 2) as advance:
            self._compute_shared_views()
            advance(1)
            figures = {name: self._opening_figures(name) for name in (*self.drawn_sets, *self.models)}
            advance(1)
            sections = {}
            for heading, exhibits in self.sections.items():
                # Exhibits that are missing for one reason give it once.
                sections[heading] = list(dict.fromkeys(map(self.exhibits.html, exhibits)))
                advance(1)
        terms = "".join(f"<dt>{term}</dt><dd>{prose(meaning)}</dd>" for term, meaning in TERMS.items())
        sections = {"Findings": list(self._findings(figures)), "Terms": [f"<dl>{terms}</dl>"], **sections}
        if self.is_upgraded:
            methods = methods_paragraph(self.con, self.feature_sets)
            sections["Methods"] = [f'<p id="methods">{escape(methods)}</p>', f'<p class="note">{escape(SOURCE)}</p>']
        yield from self._opening()
        links = " ".join(f'<a href="#s{number}">{heading}</a>' for number, heading in enumerate(sections))
        yield f"<nav>{links}</nav><main>"
        for number, (heading, contents) in enumerate(sections.items()):
            yield from (f'<section id="s{number}"><h2>{heading}</h2>', *contents, "</section>")
        yield self._footer()

    def _exhibits_of(self, listed: list[tuple[str, str]]) -> list[Exhibit]:
        is_wanted = {"coarticulation-channels": self.sets_with_units, "coarticulation-speakers": self.sets_by_speaker}
        exhibits = []
        for kind, name in listed:
            if kind == "plot":
                exhibits += [Exhibit(name, "feature_set", each) for each in self.drawn_sets]
            elif is_wanted.get(name, True):
                exhibits.append(Exhibit(name))
        return exhibits

    def _compute_shared_views(self) -> None:
        sets_of = dict.fromkeys(_SHARED_VIEWS, self.feature_sets)
        sets_of |= {"channel_coarticulation": self.sets_with_units, "speaker_coarticulation": self.sets_by_speaker}
        shared = [view for view, names in sets_of.items() if names and view in self.views]
        require_intact(self.con, shared)
        for view in shared:
            with studying(self.con, sets_of[view]):
                self.con.execute(f"create temp table {view} as from {view}")
        if "coarticulation_readings" in shared:
            self.con.execute(_PARTS_OF_READINGS)

    def _opening_figures(self, name: str) -> list[str]:
        if name in self.models:
            return [self.exhibits.html(Exhibit("layers", "model", name))]
        figures = (self.exhibits.html(Exhibit(plot, "feature_set", name)) for plot in ("coarticulation", "resistance"))
        return list(dict.fromkeys(figures))

    def _findings(self, figures: dict[str, list[str]]) -> Iterator[str]:
        if not self.is_upgraded:
            yield "<p>This warehouse is from an earlier release. Run <code>coartic upgrade</code> for its findings.</p>"
            return
        yield "<p>Brackets hold 95% intervals. The next section defines the terms.</p>"
        for note in filter(None, [describe_unshared(self.con), *stale_study_notes(self.con)]):
            yield f"<p><strong>Note:</strong> {escape(note)}</p>"
        for name, shown in figures.items():
            if name in self.models:
                found = findings_in_layers(self.con, name, self.models[name])
            else:
                found = findings_in(self.con, name, name in self.sets_with_units, name in self.sets_by_speaker)
            yield f"<h3>In {escape(name)}</h3><ul>{''.join(map(self._item, found))}</ul>"
            yield from shown

    def _item(self, finding: Finding) -> str:
        link = self.exhibits.link(finding.evidence)
        pointer = f" See {link}." if link else ""
        return f"<li>{escape(finding.text)}{pointer}</li>"

    def _opening(self) -> Iterator[str]:
        [(corpus, recordings, hours, speakers)] = self.con.execute(_CORPUS).fetchall()
        name = "the synthetic demo" if is_synthetic(self.con) else Path(corpus or "").name
        title = escape(f"Coarticulation in {name}")
        yield '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
        yield f'<title>{title}</title><link rel="icon" href="data:,"><style>{_STYLE}</style></head>'
        yield f"<body><h1>{title}</h1><p>Recordings: {recordings:,}. Hours: {hours:.2f}. Speakers: {speakers:,}.</p>"

    def _footer(self) -> str:
        names = [exhibit.name for exhibits in self.sections.values() for exhibit in exhibits if exhibit.option is None]
        versions = {view: version for name in names for view, version in queries.versions_used(self.con, name).items()}
        listed = ", ".join(f"{view} v{version}" for view, version in sorted(versions.items()))
        return f"</main><footer>Written by coartic {RELEASE} from {listed}.</footer></body></html>\n"
