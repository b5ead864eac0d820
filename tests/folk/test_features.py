"""The 150 features, against hand arithmetic and against the original programs' values."""

import csv
import math
import statistics
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.folk.features.registry import FEATURES, compute_features
from musicrules.folk.melody import extract_melody
from musicrules.formats.sources import read_music
from musicrules.model.sequence import KEY, METRE, TEMPO
from musicrules.model.tune import TUNE_NOTE, Tune

Q = 480
CORRECTED = {
    *("F_i.mode", "F_d.mode", "F_d.half.trans", "F_d.dotted.trans"),
    *("F_mean.Simpsons.D", "F_mean.Yules.K", "F_mean.Honores.H"),
    *("F_tonalness", "F_tonal.clarity", "F_tonal.spike", "F_mode"),
    *("F_step.cont.glob.var", "F_step.cont.glob.dir", "F_step.cont.loc.var"),
    *("M_HarmonicityOfTwoStrongestRhythmicPulses", "M_PrimaryRegister", "M_NoteDensity"),
    *("M_StrengthRatioOfTwoStrongestRhythmicPulses", "M_Polyrhythms", "M_DurationOfMelodicArcs"),
    *("M_AverageTimeBetweenAttacks", "M_AverageTimeBetweenAttacksForEachVoice", "M_ChangesOfMeter"),
}


def tune(pitches, quarters=None, *, metres=(), keys=(), tempos=(), lead=0):
    """Build a tune from lengths in quarters (1 each by default); a pitch of None is a rest."""
    notes, tick = [], 0
    for pitch, length in zip(pitches, quarters or [1] * len(pitches), strict=True):
        if pitch is not None:
            notes.append((tick, round(length * Q), pitch, 64, 0, 0))
        tick += round(length * Q)
    metres = [(*metre, "")[:4] for metre in metres]
    keys = [(tick, fifths, "minor" if minor else "major") for tick, fifths, minor in keys]
    tables = [np.array(list(a), b) for a, b in ((metres, METRE), (keys, KEY), (tempos, TEMPO))]
    return Tune("test", Q, np.array(notes, TUNE_NOTE), *tables, lead_tick=round(lead * Q))


def features(*arguments, **options):
    return {name: v[0] for name, v in compute_features([tune(*arguments, **options)]).items()}


def assert_values(actual, expected):
    assert {name: actual[name] for name in expected} == pytest.approx(expected, nan_ok=True)


def test_the_sets_have_the_sizes_that_the_paper_gives():
    assert Counter(c.name[0] for c in FEATURES) == {"A": 12, "F": 37, "J": 39, "M": 62}
    assert len({column.name for column in FEATURES}) == 150


def test_no_tunes_give_empty_columns():
    assert [len(column) for column in compute_features([]).values()] == [0] * 150


def test_alicante():
    # C D F# rest Bb C: intervals 2, 4, 4, 2; onsets 0, 0.5, 2, 4, 5.
    values = features([60, 62, 66, None, 70, 72], [0.5, 1.5, 1, 1, 1, 1], keys=[(0, 0, False)])
    expected = {
        "A_numnotes": 5,
        "A_pitchavg": 6,
        "A_pitchrange": 12,
        "A_pitchdev": math.sqrt((36 + 16 + 0 + 16 + 36) / 5),
        "A_intrange": 2,
        "A_intdev": 1,
        "A_intnorm": (-1.5 * 2 - 0.5 * 2 + 0.5 * 4 + 1.5 * 4) / math.sqrt(4**3 * 4),
        "A_syncop": 1,
        "A_silsignum": 1,
        "A_ioidev": math.sqrt((0.75**2 + 0.25**2 + 0.75**2 + 0.25**2) / 4),
        "A_durdev": math.sqrt(0.5 / 5),
        "A_nondiadev": 1,  # F# has code 2 and Bb code 4
    }
    assert_values(values, expected)


def test_a_rest_of_exactly_a_sixteenth_is_not_significant():
    assert features([60, None, 62, None, 64], [1, 0.25, 1, 0.5, 1])["A_silsignum"] == 1


@pytest.mark.parametrize(
    ("quarters", "options", "count"),
    [
        ([0.5, 1, 1, 1], {}, 3),
        ([0.5, 1, 1, 1], {"lead": 3.5}, 0),  # an upbeat of an eighth
        ([0.5, 0.5, 1, 1], {}, 0),  # ending on the beat is not sounding after it
        ([0.5, 1, 0.5, 1], {"metres": [(0, 6, 8)]}, 0),
        ([1, 1, 1, 1], {"metres": [(0, 6, 8)]}, 1),
        ([1, 2, 1, 4], {"metres": [(0, 2, 2)]}, 1),
        ([1, 1.5, 1, 1], {"metres": [(0, 5, 8), (1200, 2, 4)]}, 0),  # the grid starts anew
    ],
)
def test_syncopation_follows_the_beat(quarters, options, count):
    assert features([60, 62, 64, 65], quarters, **options)["A_syncop"] == count


def test_chromatic_degrees_follow_the_signature_or_else_the_best_key():
    pitches, quarters = [69, 72, 76, 69, 68, 70], [4, 4, 4, 4, 0.25, 0.25]
    assert features(pitches, quarters, keys=[(0, 0, True)])["A_nondiadev"] == 2  # codes 4, 0
    assert features(pitches, quarters, keys=[(0, 0, False)])["A_nondiadev"] == 0.5  # codes 3, 4
    assert features(pitches, quarters, keys=[(0, -1, False)])["A_nondiadev"] == 0  # G# alone
    assert features(pitches, quarters)["A_nondiadev"] == 2  # A minor fits best


def test_each_jesser_interval_has_its_column():
    names = "minsecond majsecond minthird majthird fourth augfourth fifth"
    names += " minsixth majsixth minseventh majseventh octave"
    for size, name in enumerate(names.split(), 1):
        values = features([60, 60 + size, 60, 60 + size, 60 + size])
        assert_values(values, {f"J_a{name}": 0.5, f"J_d{name}": 0.25, "J_prime": 0.25})


def test_jesser_steps_and_leaps():
    values = features([60, 61, 63, 66, 80, 60, 58, 55, 55])  # +1 +2 +3 +14 -20 -2 -3 0
    eighths = {"J_astep": 2, "J_aleap": 2, "J_ahuge": 1, "J_dstep": 1, "J_dleap": 2, "J_doctave": 0}
    assert_values(values, {name: count / 8 for name, count in eighths.items()})
    assert values["J_numpitchclasses"] == 7


def test_jesser_lengths():
    values = features([60] * 10, [0.25, 0.5, 0.5, 0.75, 1, 1.5, 1.75, 1 / 3, 1 / 3, 1 / 3])
    expected = {
        "J_shortestlength": 0.25,
        "J_doublelength": 0.2,
        "J_triplelength": 0.1,
        "J_quadruplelength": 0.1,
        "J_dotted": 0.3,
        "J_triplets": 0.3,
    }
    assert_values(values, expected)
    assert features([60] * 3, [1 / 3, 2 / 3, 2 / 3])["J_shortestlength"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("metres", "first", "changes", "compound_triple_quintuple"),
    [
        ([], "4/4", "0", "000"),
        ([(0, 6, 8), (1440, 6, 8)], "6/8", "0", "100"),
        ([(0, 3, 4), (1440, 6, 8)], "3/4", "1", "010"),
        ([(0, 5, 8)], "5/8", "0", "001"),
    ],
)
def test_metre(metres, first, changes, compound_triple_quintuple):
    values = features([60, 62, 64, 65], metres=metres)
    assert values["J_meter"] == first
    assert values["J_hasmeterchanges"] == values["M_ChangesOfMeter"] == changes
    kinds = ("M_CompoundOrSimpleMeter", "M_TripleMeter", "M_QuintupleMeter")
    assert "".join(values[kind] for kind in kinds) == compound_triple_quintuple


def test_modes_are_values_and_ratios_go_both_ways():
    # Length ratios 3:1, 1:3, 3:2, 2:1, 1:2 and 1:1.
    values = features([72, 70, 68, 66, 67, 68, 75], [1.5, 0.5, 1.5, 1, 0.5, 1, 1])
    expected = {"F_i.mode": -2, "F_d.mode": 24, "F_d.half.trans": 2 / 6, "F_d.dotted.trans": 2 / 6}
    assert_values(values, expected)


def test_motif_statistics_follow_the_standard_formulas():
    # Tokens u d u d u d: the counts of motifs of length 1 to 5 are 3+3, 3+2, 2+2, 2+1 and 1+1.
    expected = {
        "F_mean.Simpsons.D": (12 / 30 + 8 / 20 + 4 / 12 + 2 / 6 + 0) / 5,
        "F_mean.Yules.K": 10_000 * (12 / 36 + 8 / 25 + 4 / 16 + 2 / 9 + 0) / 5,
        "F_mean.Honores.H": 100 * (math.log(6 * 5 * 4) + math.log(3) / 0.5) / 4,
    }
    assert_values(features([60, 62, 60, 62, 60, 62, 60]), expected)


def test_keys_are_weighted_by_duration_alone():
    major = [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88]
    minor = [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17]
    weights = [2, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0]
    fits = sorted(
        statistics.correlation(weights, profile[tonic:] + profile[:tonic])
        for profile in (major, minor)
        for tonic in range(12)
    )
    values = features([36, 99, 67], [2, 1, 1])
    expected = {
        "F_tonalness": statistics.correlation(weights, minor),
        "F_tonal.clarity": fits[-1] / fits[-2],
        "F_tonal.spike": fits[-1] / sum(fit for fit in fits if fit > 0),
    }
    assert_values(values, expected)
    assert values["F_mode"] == "minor"


def test_every_note_of_a_long_tune_is_in_the_step_contour():
    samples = ([60] * 48 + [72] * 3 + [65] * 12) * 100
    expected = {
        "F_step.cont.glob.var": statistics.stdev(samples),
        "F_step.cont.glob.dir": statistics.correlation(samples, range(len(samples))),
        "F_step.cont.loc.var": (100 * (12 + 7) + 99 * 5) / (len(samples) - 1),
    }
    assert_values(features([60, 72, 65] * 100, [2, 0.125, 0.5] * 100), expected)


def test_corrected_mckay_rhythm_and_register():
    # Onsets at 1, 2, 3.5 and 4.5 quarters: two pairs at 120 bpm, two at 48 and one at 80.
    values = features([None, 60, 62, 65, 64], [1, 1, 1.5, 1, 0.25])
    expected = {
        "M_StrongestRhythmicPulse": 48,
        "M_SecondStrongestRhythmicPulse": 120,
        "M_HarmonicityOfTwoStrongestRhythmicPulses": 2.5,
        "M_StrengthRatioOfTwoStrongestRhythmicPulses": 1,
        "M_Polyrhythms": 2 / 3,
        "M_NoteDensity": 4 / 1.875,
        "M_AverageTimeBetweenAttacks": 1.75 / 3,
        "M_AverageTimeBetweenAttacksForEachVoice": 1.75 / 3,
        "M_PrimaryRegister": 62.75,
        "M_DurationOfMelodicArcs": 3 / 2,
    }
    assert_values(values, expected)


def test_even_notes_have_no_polyrhythm():
    # Four pairs at 120 bpm, three at 60 and two at 40.
    expected = {"M_Polyrhythms": 0, "M_StrengthRatioOfTwoStrongestRhythmicPulses": 4 / 3}
    assert_values(features([60] * 5), expected)


def test_a_tempo_map_changes_seconds_but_not_notation():
    values = features([60, 62, 64, 65], tempos=[(0, 1.0)])
    expected = {"M_NoteDensity": 1, "M_StrongestRhythmicPulse": 60, "F_d.median": 24}
    assert_values(values, expected)


def test_what_is_undefined_is_missing():
    drone = features([60] * 3, [8] * 3)
    undefined = ["M_DirectionOfMotion", "M_DurationOfMelodicArcs", "M_SizeOfMelodicArcs"]
    undefined += ["M_Polyrhythms", "M_RhythmicVariability"]
    assert_values(drone, dict.fromkeys(undefined, math.nan))
    assert features(range(60, 72))["F_mode"] is None
    assert features([60, 62, 64], [0.025] * 3)["F_int.contour.class"] is None


tunes = st.builds(
    lambda notes, options: tune(*zip(*notes, strict=True), **options),
    st.lists(
        st.tuples(st.integers(0, 127), st.sampled_from([1 / Q, 1 / 3, 0.25, 0.5, 1, 1.5, 1e6])),
        min_size=3,
        max_size=20,
    ),
    st.sampled_from([{}, {"metres": [(0, 6, 8), (720, 1, 64)]}, {"tempos": [(240, 0.7)]}]),
)


@given(st.lists(tunes, min_size=2, max_size=4))
def test_values_are_typed_finite_and_the_same_in_any_batch(batch):
    together = compute_features(batch)
    alone = [compute_features([one]) for one in batch]
    for column in FEATURES:
        values = together[column.name]
        np.testing.assert_array_equal(values, [one[column.name][0] for one in alone])
        if column.kind == "nominal":
            assert all(isinstance(value, str | None) for value in values)
        else:
            assert not np.isinf(values).any()


def has_exact_tie(name, melody):
    """Tell whether rounding decides this feature in jSymbolic."""
    if name == "M_NumberOfRelativelyStrongPulses":
        gaps = np.subtract.outer(*[melody.notes["onset_tick"]] * 2)
        votes = np.bincount(120 * melody.ticks_per_quarter // (gaps[gaps > 0] + 1) + 1)[40:201]
        return (10 * votes == 3 * votes.max()).any()
    counts = np.bincount(melody.notes["pitch"] % 12, minlength=12)
    if name == "M_StrongTonalCentres":
        return ((counts == np.roll(counts, 7)) & (counts >= 0.09 * counts.sum())).any()
    is_about_top_classes = name.endswith(("CommonPitchClass", "StrongestPitchClasses"))
    return is_about_top_classes and len(set(np.sort(counts)[-3:])) < 3


def test_uncorrected_columns_equal_the_original_programs(data):
    with (data / "features/reference.csv").open() as table:
        rows = list(csv.DictReader(table))
    files = [data / "features/tunes" / row["file"] for row in rows]
    melodies = [extract_melody(read_music(file), quantize=False) for file in files]
    values = compute_features(melodies)
    columns = [c for c in FEATURES if c.name[0] in "FM" and c.name not in CORRECTED]
    assert len(columns) == 76
    for column in columns:
        for row, melody, value in zip(rows, melodies, values[column.name], strict=True):
            cell = row[column.name]
            if column.kind == "nominal":
                assert value == cell.removesuffix(".0"), (column.name, row["file"])
            elif value != pytest.approx(float(cell), rel=1e-6, abs=1e-9, nan_ok=True):
                assert has_exact_tie(column.name, melody), (column.name, row["file"])
