"""Two of PanPhon's tables are read by path. They must say what its public interface says."""

import unicodedata

from panphon import FeatureTable
from panphon.xsampa import XSampa

from coartic.ingest.phonology.phonesets.chart import PANPHON_FEATURES, letters, panphon_rows

# PanPhon's interface serves a table of letters with marks, which departs from its table of bare letters here.
DEPARTURES = {"strid": "ʁχɕʑ", "back": "ʔhɦɰʟɫɹɘɞɵʉaɐ", "tense": "ɘɞɵɜ", "lab": "ɞɵ"}


def test_the_letters_have_panphons_features():
    public = FeatureTable()
    rows = {unicodedata.normalize("NFC", row["ipa"]): row for row in panphon_rows("ipa_bases.csv")}
    assert len(letters()) > 100
    for column in [*PANPHON_FEATURES, "son"]:
        ours = {letter for letter in letters() if rows[letter][column] == "+"}
        theirs = {letter for letter in letters() if public.fts(letter)[column] == 1}
        assert ours ^ theirs == set(DEPARTURES.get(column, "")), column


def test_the_x_sampa_table_is_panphons():
    ours = {row["X-SAMPA"]: row["IPA"] for row in panphon_rows("ipa-xsampa.csv")}
    assert ours["S"] == "ʃ"
    assert ours | {"X-SAMPA": "IPA"} == XSampa().xs2ipa  # PanPhon reads the header as a row
