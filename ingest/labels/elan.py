"""ELAN's annotation files. Times are in milliseconds, and subdivisions share their parent's span evenly."""

from collections import defaultdict
from itertools import pairwise
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.records import RawTier
from coartic.ingest.text import quoted
from coartic.ingest.timing import TICKS_PER_MS, tick_of

Spans = dict[str, tuple[int, int]]  # the start and end of each annotation, by its id


class _NoDoctype(ElementTree.TreeBuilder):
    def doctype(self, name: str, pubid: str, system: str) -> None:
        raise ValueError("it declares a DOCTYPE, which ELAN never does")


def parse_elan(data: bytes, path: StrPath) -> list[RawTier]:
    try:
        document = ElementTree.fromstring(data, ElementTree.XMLParser(target=_NoDoctype()))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        line = error.position[0] if isinstance(error, ElementTree.ParseError) else None
        raise InputError(path, f"is not an ELAN file ({error}); open and save it in ELAN", line) from None
    if document.tag != "ANNOTATION_DOCUMENT":
        raise InputError(path, "is XML, but not an ELAN file; open and save it in ELAN")
    # Where the sound was linked with an offset, annotation time 0 lies that far into it.
    sounds = [media for media in document.iter("MEDIA_DESCRIPTOR") if "audio" in media.get("MIME_TYPE", "")]
    origin = tick_of(sounds[0].get("TIME_ORIGIN", "0"), path, None, TICKS_PER_MS) if sounds else 0
    slots = {
        slot.get("TIME_SLOT_ID", ""): origin + tick_of(value, path, None, TICKS_PER_MS)
        for slot in document.iter("TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    elements = _parents_first(document.findall("TIER"))
    spans: Spans = {}
    for element in elements:
        spans |= _aligned_spans(element, slots)
        spans |= _referring_spans(element, spans)
    return [_tier(element, spans, path) for element in document.findall("TIER")]


def _parents_first(tiers: list[Element]) -> list[Element]:
    children = defaultdict(list)
    for tier in tiers:
        children[tier.get("PARENT_REF")].append(tier)
    ordered = children.pop(None, [])
    for tier in ordered:
        ordered += children.pop(tier.get("TIER_ID"), [])
    return ordered


def _divided(start: int, end: int, parts: int) -> list[int]:
    return [start + (end - start) * part // parts for part in range(parts + 1)]


def _aligned_spans(tier: Element, slots: dict[str, int]) -> Spans:
    """Return the spans of annotations that have slots, giving times to the slots that have none."""
    ends = {
        item.get("ANNOTATION_ID", ""): (item.get("TIME_SLOT_REF1", ""), item.get("TIME_SLOT_REF2", ""))
        for item in tier.iter("ALIGNABLE_ANNOTATION")
    }
    following = dict(ends.values())
    for first in [slot for slot in following if slot in slots]:
        chain = [following.pop(first)]
        while chain[-1] not in slots and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        if chain[-1] in slots:
            slots.update(zip(chain, _divided(slots[first], slots[chain[-1]], len(chain))[1:], strict=True))
    return {key: (slots[first], slots[last]) for key, (first, last) in ends.items() if first in slots and last in slots}


def _referring_spans(tier: Element, spans: Spans) -> Spans:
    """Return the spans of annotations that have no slots, and divide their parent's span among them."""
    siblings: defaultdict[str, dict[str | None, str]] = defaultdict(dict)
    for item in tier.iter("REF_ANNOTATION"):
        siblings[item.get("ANNOTATION_REF", "")][item.get("PREVIOUS_ANNOTATION")] = item.get("ANNOTATION_ID", "")
    found: Spans = {}
    for parent, after in siblings.items():
        order: list[str] = []
        while (key := after.pop(order[-1] if order else None, None)) is not None:
            order.append(key)
        if order and parent in spans:
            found.update(zip(order, pairwise(_divided(*spans[parent], len(order))), strict=True))
    return found


def _tier(element: Element, spans: Spans, path: StrPath) -> RawTier:
    tier = RawTier(element.get("TIER_ID", ""), speaker=element.get("PARTICIPANT", "").strip() or None)
    for item in element.iterfind("ANNOTATION/*"):
        label = item.findtext("ANNOTATION_VALUE") or ""
        span = spans.get(item.get("ANNOTATION_ID", ""))
        if span is None:
            raise InputError(path, f"{quoted(label)} in tier {quoted(tier.name)} has no time; align it in ELAN")
        tier.add(*span, label)
    return tier.take(sorted(range(len(tier.starts)), key=tier.starts.__getitem__))
