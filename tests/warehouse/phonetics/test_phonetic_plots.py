import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots import find_plot, render_plot
from tests.warehouse.phonetics.truth import Track, stressed_vowels


def drawn(con, name, **options):
    figure = Figure(layout="constrained")
    find_plot(name).draw(con, figure, **options)
    return figure


def test_ellipses_have_the_tokens_covariance(tracked):
    [axes] = drawn(tracked, "vowel-space", scale="hz", where="phone = 'AH'", coverage=0.9).axes
    points = np.array(tracked.sql("select f2, f1 from vowels where phone = 'AH' and stress = 1").fetchall())
    [ellipse] = axes.patches
    rim = ellipse.get_patch_transform().transform([[1, 0], [0, 1], [0.6, 0.8]]) - points.mean(0)
    assert np.sum(rim @ np.linalg.inv(np.cov(points.T)) * rim, axis=1) == approx([4.605] * 3, rel=1e-3)
    assert axes.xaxis_inverted() and axes.yaxis_inverted()


def test_schwa_is_kept_apart_when_asked_for(tracked):
    [axes] = drawn(tracked, "vowel-space", unstressed=True, where="phone = 'AH'").axes
    assert [text.get_text() for text in axes.texts] == ["AH", "AH0"]


def test_mean_tracks_match_numpy(tracked):
    figure = drawn(tracked, "tracks", channel="f2", by="phone, attributes['sex']", where="phone = 'IY'")
    assert [text.get_text().split(" (")[0] for text in figure.legends[0].get_texts()] == ["IY, female", "IY, male"]
    track, line = Track(tracked, "f2"), figure.axes[0].lines[1]
    tokens = [token for token in stressed_vowels() if token.phone == "IY" and token.planted.speaker.sex == "male"]
    assert line.get_ydata() == approx([np.mean([track.at(t, share) for t in tokens]) for share in line.get_xdata()])


def test_locus_line_fits_its_dots(tracked):
    dots, line, _ = drawn(tracked, "locus", speaker="synth_m1", consonant=["G"]).axes[0].lines
    assert line.get_ydata() == approx(np.polyval(np.polyfit(*dots.get_data(), 1), line.get_xdata()))


def test_spectrogram_is_darkest_at_the_planted_formant(tracked):
    token = next(token for token in stressed_vowels() if token.phone == "IY" and token.speaker == "synth_m1")
    axes = drawn(tracked, "token", recording=token.recording, time=token.middle).axes[1]
    levels, (start, end, _, top) = axes.images[0].get_array(), axes.images[0].get_extent()
    is_near = np.abs(np.linspace(start, end, levels.shape[1]) - token.middle) < 0.02
    hz = np.linspace(0, top, len(levels))
    darkest = np.where((hz > 1000) & (hz < 2600), levels[:, is_near].mean(1), -99).argmax()
    assert hz[darkest] == approx(token.targets[1], rel=0.04)
    tracks = [line for line in axes.lines if line.get_marker() == "."]
    assert np.interp(token.middle, *tracks[1].get_data()) == approx(token.targets[1], rel=0.03)


def test_labels_stay_text(changed):
    label = '_$\\x{$ "é"'
    changed.execute("update stored_words set word = ?", [label])
    assert drawn(changed, "tracks", words=True, channel="f0").legends[0].get_texts()[0].get_text().startswith(label)
    assert render_plot(changed, "token").startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["vowel-space", "tracks", "locus"])
def test_a_missing_feature_set_names_the_build_option(con, name):
    with pytest.raises(CoarticError, match="--features mfcc,formants"):
        drawn(con, name)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("vowel-space", {"speaker": "o'neil"}, "no speaker"),
        ("vowel-space", {"by": "phone_id"}, "over the limit"),
        ("vowel-space", {"where": "false"}, "widen"),
        ("tracks", {"where": "phone = 'S'"}, "undefined"),
        ("tracks", {"channel": "f9"}, "choose among"),
        ("tracks", {"channel": "intensity", "scale": "bark"}, "not in Hz"),
        ("locus", {"consonant": ["ZH"]}, "choose among"),
        ("token", {"id": 12}, "all its digits"),
        ("token", {"recording": "synth_f1/synth_f1_001", "time": 99}, "no phone is there"),
    ],
)
def test_nothing_to_draw_names_the_remedy(tracked, name, options, message):
    with pytest.raises(CoarticError, match=message):
        drawn(tracked, name, **options)
