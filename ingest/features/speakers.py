"""Choose a speaker's pitch range, formant ceiling and usual formants from a sample of their speech."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coartic.ingest.features import pitch as pitch_tracker
from coartic.ingest.features.candidates import strayness
from coartic.ingest.features.resonances import resonances
from coartic.ingest.features.sets import SpeakerSettings, check_settings, feature_set
from coartic.ingest.features.silence import loudest_of_speech
from coartic.ingest.features.targets import target_of
from coartic.ingest.features.tracking import track_phones
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND

SAMPLE_SECONDS = 60
CEILINGS = range(4500, 7001, 100)

_STEP_MS = 10
_SEARCH_FLOOR = 50
_SEARCH_CEILING = 800
_FEWEST_VOICED_FRAMES = 30
_FLOOR_RATIO = 0.65  # to the lower quartile
_CEILING_RATIO = 2.5  # to the upper quartile
_HIGHEST_HUM_HZ = 70  # what is quiet and higher may be a second voice
_LOWEST_RINGING_HZ = 400
_LEAST_SHARE_BELOW = 0.2  # with less of it under that, a voice really is so high
_LOUD_SHARE = 0.5  # of the amplitude that the loudest vowels have
_MOST_VOWELS = 400  # from one excerpt
_FEWEST_VOWELS = 20
_FEWEST_OF_A_VOWEL = 3
_HIGH_VOICE_HZ = 160
_CHILD_VOICE_HZ = 250
_FEWEST_HARMONICS = 22
_MOST_SONORANTS = 1500  # from one recording
_RUN = 10  # of them, sampled together since neighbours help each other
_FEWEST_FOR_MEDIANS = 5
_FARTHEST_MEDIAN = 0.15  # off the vowel chart, in the logarithm
_MEDIAN_STEP = 0.04  # of the logarithm, so that a small change to the sample seldom changes any frames

Features = Mapping[str, Collection[str]]  # of each phone that is known


class Excerpt(NamedTuple):
    """A recording's samples, with the spans in ticks of one speaker's speech, and of their vowels with the phone."""

    samples: np.ndarray
    speech: Sequence[tuple[int, int]]
    vowels: Sequence[tuple[int, int, str]] = ()


def adapt_speaker(
    excerpts: Iterable[Excerpt],
    rate: int,
    *,
    pitch_floor: float | None = None,
    pitch_ceiling: float | None = None,
    formant_ceiling: float | None = None,
    pitch: bool = True,
    formants: bool = True,
    features: Features | None = None,
) -> SpeakerSettings:
    """Return a speaker's settings; those given are kept. With `pitch` or `formants` off, that part is standard.

    Excerpts are read in turn until they have given a minute of speech. A longer one is sampled evenly.
    `features` says what the vowels' labels mean.
    """
    check_settings(pitch_floor, pitch_ceiling, formant_ceiling)
    fit_ceiling = formants and formant_ceiling is None
    fit_range = pitch and None in (pitch_floor, pitch_ceiling)
    settings = SpeakerSettings()
    if fit_range or fit_ceiling:
        voiced, loud, tokens, phones = _survey(excerpts, rate, with_formants=fit_ceiling)
        if len(voiced) >= _FEWEST_VOICED_FRAMES:
            voiced = _without_ringing(_without_hum(voiced, loud))
            lower_quartile, median, upper_quartile = np.quantile(voiced, [0.25, 0.5, 0.75]).tolist()
            if pitch:
                settings = settings._replace(
                    pitch_floor=max(5 * round(_FLOOR_RATIO * lower_quartile / 5), 40),
                    pitch_ceiling=10 * round(_CEILING_RATIO * upper_quartile / 10),
                )
            if fit_ceiling:
                best = _best_ceiling(np.concatenate(tokens, axis=1), np.array(phones), median, features or {})
                settings = settings._replace(formant_ceiling=best)
    # A limit that is chosen here keeps an octave away from the other.
    floor = pitch_floor or min(settings.pitch_floor, (pitch_ceiling or np.inf) / 2)
    ceiling = pitch_ceiling or max(settings.pitch_ceiling, 2 * floor)
    return SpeakerSettings(float(floor), float(ceiling), float(formant_ceiling or settings.formant_ceiling))


def formant_medians(
    recordings: Iterable[tuple[np.ndarray, Sequence[tuple[int, int, str]]]],
    rate: int,
    ceiling: float,
    features: Features,
) -> dict[str, list[int]]:
    """Return the median F1-F3 of each sonorant that a speaker says often enough, as tracked by its features alone.

    Each recording is its samples, with the start, end and phone of the speaker's sonorants in order.
    """
    timing = feature_set("formants", rate, _STEP_MS)
    measured = defaultdict(list)
    for samples, sonorants in recordings:
        stride = len(sonorants) // _MOST_SONORANTS + 1
        sampled = [phone for n, phone in enumerate(sonorants) if n // _RUN % stride == 0]
        phones = [(start, end, target_of(features.get(phone, ()), ceiling)) for start, end, phone in sampled]
        analyses = track_phones(samples, timing, ceiling, phones).analyses
        for analysis in analyses[(analyses["rank"] == 1) & (analyses["quality"] > 0)]:
            measured[sampled[analysis["token"]][2]].append(analysis["formants"])
    medians = {phone: _coarse_median(rows) for phone, rows in measured.items() if len(rows) >= _FEWEST_FOR_MEDIANS}
    # A median far off the chart is more likely an error that most tokens share, and must not vouch for them.
    return {
        phone: hz
        for phone, hz in medians.items()
        if _off_chart(np.log(hz), features.get(phone, ())).max() < _FARTHEST_MEDIAN
    }


def _coarse_median(rows: list[np.ndarray]) -> list[int]:
    steps = np.round(np.log(np.median(rows, axis=0)) / _MEDIAN_STEP)
    return np.exp(steps * _MEDIAN_STEP).astype(int).tolist()


def _survey(
    excerpts: Iterable[Excerpt], rate: int, with_formants: bool
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray], list[str]]:
    """Return the F0 of the voiced frames in a minute of speech, and of the loud ones; then `_vowel_formants`."""
    f0 = loud_f0 = np.empty(0)
    tokens = []
    phones = []
    for excerpt in excerpts:
        excerpt = excerpt._replace(samples=np.ascontiguousarray(excerpt.samples, np.float32))
        centres = _sampled_centres(excerpt, rate)
        if len(centres):
            own = _rough_pitch(excerpt, centres, rate)
            f0 = np.append(f0, own)
            loud_f0 = np.append(loud_f0, own[_are_loud(excerpt.samples, centres, rate)])
        if with_formants:
            measured, labels = _vowel_formants(excerpt, rate)
            tokens.append(measured)
            phones += labels
        if len(f0) * _STEP_MS >= SAMPLE_SECONDS * 1000:
            break
    return f0[~np.isnan(f0)], loud_f0[~np.isnan(loud_f0)], tokens, phones


def _without_hum(f0: np.ndarray, loud_f0: np.ndarray) -> np.ndarray:
    """Wherever the voice is off or faint, the hum of the mains gives a pitch of its own."""
    if len(loud_f0) < _FEWEST_VOICED_FRAMES:
        return f0
    lowest = min(_FLOOR_RATIO * np.quantile(_without_ringing(loud_f0), 0.25), _HIGHEST_HUM_HZ)
    return f0[f0 >= lowest] if np.quantile(f0, 0.25) < lowest else f0


def _without_ringing(f0: np.ndarray) -> np.ndarray:
    """Between the pulses of a low or creaky voice F1 rings on, which a wide search takes for a far higher pitch."""
    below = f0[f0 < _LOWEST_RINGING_HZ]
    if len(below) < _LEAST_SHARE_BELOW * len(f0):
        return f0
    highest = _CEILING_RATIO * np.quantile(below, 0.75)
    return f0[f0 <= highest] if np.quantile(f0, 0.75) > highest else f0


def _sampled_centres(excerpt: Excerpt, rate: int) -> np.ndarray:
    """Return the frames of evenly spaced seconds of the speech."""
    runs = [np.arange(start, end, _STEP_MS * TICKS_PER_MS) for start, end in excerpt.speech]
    centres = np.sort(np.concatenate([[], *runs])) * rate / TICKS_PER_SECOND
    centres = centres[_clear_of_ends(centres, excerpt, rate)]
    if len(centres) == 0:
        return centres
    seconds = np.arange(len(centres)) * _STEP_MS // 1000
    stride = max(1, seconds[-1] // SAMPLE_SECONDS)
    return centres[seconds % stride == 0]


def _are_loud(samples: np.ndarray, centres: np.ndarray, rate: int) -> np.ndarray:
    reach = rate // _SEARCH_FLOOR // 2
    amplitudes = samples[centres.astype(int)[:, None] + np.arange(-reach, reach)].std(axis=1)
    return amplitudes >= _LOUD_SHARE * np.quantile(amplitudes, 0.95)


def _rough_pitch(excerpt: Excerpt, centres: np.ndarray, rate: int) -> np.ndarray:
    """Track pitch in a range that holds any voice."""
    loudest = loudest_of_speech(excerpt.samples, np.multiply(excerpt.speech, rate / TICKS_PER_SECOND))
    return pitch_tracker.pitch(excerpt.samples, centres, rate, _STEP_MS, _SEARCH_FLOOR, _SEARCH_CEILING, loudest)[:, 0]


def _vowel_formants(excerpt: Excerpt, rate: int) -> tuple[np.ndarray, list[str]]:
    """Return F1-F3 in the middle of vowels as (ceilings, tokens, 3), and the tokens' phones."""
    stride = len(excerpt.vowels) // _MOST_VOWELS + 1
    vowels = sorted(excerpt.vowels)[::stride]
    centres = np.array([start + end for start, end, _ in vowels]) * rate / (2 * TICKS_PER_SECOND)
    usable = np.flatnonzero(_clear_of_ends(centres, excerpt, rate))
    if len(usable) == 0:
        return np.empty((len(CEILINGS), 0, 3)), []
    measured = resonances(excerpt.samples, centres[usable], rate, CEILINGS).frequencies
    return measured[:, :3].transpose(0, 2, 1), [vowels[n][2] for n in usable]


def _clear_of_ends(centres: np.ndarray, excerpt: Excerpt, rate: int) -> np.ndarray:
    reach = 0.035 * rate  # over half the longest window
    return (centres > reach) & (centres < len(excerpt.samples) - reach)


def _best_ceiling(measured: np.ndarray, phones: np.ndarray, f0: float, features: Features) -> float:
    """Return the ceiling at which tokens of one vowel agree best: a wrong one splits or merges formants in some.

    In a muffled recording it may split them in all, so the tokens must also agree with the vowel chart.
    """
    usual = 6500 if f0 > _CHILD_VOICE_HZ else 5500 if f0 > _HIGH_VOICE_HZ else 5000
    logs = np.log(np.nan_to_num(measured, nan=CEILINGS[-1]))
    groups = {phone: logs[:, phones == phone] for phone in np.unique(phones)}
    gaps = [
        np.abs(group - np.median(group, axis=1, keepdims=True)) + _off_chart(group, features.get(phone, ()))
        for phone, group in groups.items()
        if group.shape[1] >= _FEWEST_OF_A_VOWEL
    ]
    if sum(gap.shape[1] for gap in gaps) < _FEWEST_VOWELS:
        return usual
    scatter = np.concatenate(gaps, axis=1).mean(axis=(1, 2))
    # Where the data hardly prefer one, lean towards the ceiling that suits the voice's pitch.
    penalty = 1 + 0.2 * np.abs(np.log(np.divide(CEILINGS, usual)))
    # Below so many harmonics the model has poles to spare for single ones, which are steady and are no formants.
    is_too_low = np.less(CEILINGS, min(_FEWEST_HARMONICS * f0, 6000))
    return float(CEILINGS[np.argmin(np.where(is_too_low, np.inf, scatter * penalty))])


def _off_chart(logs: np.ndarray, features: Collection[str]) -> np.ndarray:
    """Return how far a phone's log F1-F3, on the last axis, lie from where its features put it for any voice."""
    largest_tract, smallest_tract = (np.log(target_of(features, hz).ranges) for hz in (CEILINGS[0], CEILINGS[-1]))
    return strayness(logs, largest_tract[:, 0], smallest_tract[:, 1])
