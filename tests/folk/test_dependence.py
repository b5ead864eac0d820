"""Each of the paper's features says which of a transcriber's choices it depends on."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules import MusicRulesError
from musicrules.api.tables import open_table
from musicrules.collection.discovery import find_sources
from musicrules.folk.features.dependence import KEY, LENGTH, NOTE_VALUES, TEMPO
from musicrules.folk.features.registry import FEATURES, compute_features
from musicrules.learn.problem.attributes import select_columns
from musicrules.model import sequence
from musicrules.pipelines.tunes import TuneSettings, read_tune
from musicrules.studies.bundled import write_tunes


def transposed(semitones, tune):
    notes, keys = tune.notes.copy(), tune.keys.copy()
    notes["pitch"] += semitones
    keys["fifths"] = (keys["fifths"] + 7 * semitones + 5) % 12 - 5
    return replace(tune, notes=notes, keys=keys)


def scaled(factor, tune):
    metres = tune.metres.copy()
    metres["beat_unit"] = metres["beat_unit"] / factor
    return replace(tune, ticks_per_quarter=int(tune.ticks_per_quarter / factor), metres=metres)


def twice(tune):
    again, (_, beats, unit, _) = tune.notes.copy(), tune.metres[0].tolist()
    bar = 4 * tune.ticks_per_quarter * beats // unit
    again["onset_tick"] += -(-(again["onset_tick"] + again["duration_tick"])[-1] // bar) * bar
    return replace(tune, notes=np.concatenate([tune.notes, again]), bars=tune.bars[:0])


def at_tempo(bpm, tune):
    return replace(tune, tempos=np.array([(0, 60 / bpm)], sequence.TEMPO))


CHANGES = {
    KEY: [partial(transposed, 5), partial(transposed, -7)],
    NOTE_VALUES: [partial(scaled, 2), partial(scaled, 0.5)],
    LENGTH: [twice],
    TEMPO: [partial(at_tempo, 200), partial(at_tempo, 72)],
}


def shift(column, before, after):
    if column.kind != "numeric":
        return (before != after).mean()
    return np.nanmean(np.abs(after - before)) / (np.nanstd(before) or 1)


def shifts(sources):
    """For each feature and choice, the largest shift that a change makes."""
    tunes = [read_tune(source, TuneSettings()) for source in sources]
    tunes = [tune for tune in tunes if len(tune.metres) == 1 and tune.metres["beats"][0]]
    before, found = compute_features(tunes), {}
    for choice, changes in CHANGES.items():
        after = [compute_features([*map(change, tunes)]) for change in changes]
        for c in FEATURES:
            found[c.name, choice] = max(shift(c, before[c.name], own[c.name]) for own in after)
    return found


DECLARED = {(column.name, choice) for column in FEATURES for choice in column.depends_on}


def test_the_stated_dependences_are_those_of_the_experiment(data):
    europa, makam = (find_sources([data / "folk" / name]) for name in ("europa", "makam"))
    found = shifts(europa[::6] + makam[::12])
    assert {pair for pair, size in found.items() if size > 1 / 20} == DECLARED


def test_other_tunes_show_no_clear_dependence_that_is_not_stated(tmp_path):
    found = shifts(find_sources([write_tunes(tmp_path, 12)]))
    clear = {pair for pair, size in found.items() if size > 1 / 5}
    assert len(clear) > 70
    assert clear <= DECLARED


@pytest.mark.parametrize(
    ("feature", "said"),
    [
        ("M_PrimaryRegister", "key"),
        ("F_glob.duration", "note values, length and tempo"),
        ("M_Range", None),
    ],
)
def test_a_rule_says_what_its_feature_depends_on(feature, said):
    tunes = pd.DataFrame({feature: [60, 70] * 10, "label": ["a", "b"] * 10})
    sentence = musicrules.find_subgroups(tunes, trust=False)[0].sentence
    assert f"transcription's {said}" in sentence if said else "depends" not in sentence


NAMES = ["title", "A_numnotes", "J_prime", "J_meter", "M_PrimaryRegister", "M_NoteDensity"]
TABLE = open_table(pd.DataFrame(dict.fromkeys(NAMES, ("1",))))


@pytest.mark.parametrize(
    ("given", "found"),
    [
        ("J_*", ["J_prime", "J_meter"]),
        ("j_*,*register", ["J_prime", "J_meter", "M_PrimaryRegister"]),
        ("?_numnotes", ["A_numnotes"]),
        ("key-dependent", ["M_PrimaryRegister"]),
        ("Note values dependent", ["J_meter", "M_NoteDensity"]),
        (["length-dependent", "tempo-dependent"], ["A_numnotes", "M_NoteDensity"]),
        ("transcription-dependent", ["A_numnotes", *NAMES[3:]]),
        ("motifs", []),
    ],
)
def test_patterns_and_groups_name_several_columns(given, found):
    assert select_columns(TABLE, given) == found


def test_a_pattern_adds_only_attributes_and_must_match():
    assert select_columns(TABLE, "*", to_add=True) == NAMES[1:]
    with pytest.raises(MusicRulesError, match=r"no column matches 'F_\*'"):
        select_columns(TABLE, "F_*")


def test_a_pattern_passes_over_the_target():
    tunes = pd.DataFrame({"J_meter": ["3/4", "6/8"] * 10, "J_prime": [0.1, 0.2] * 10})
    found = musicrules.find_subgroups(tunes, "J_meter", include="J_*", trust=False)
    assert found.attributes == ["J_prime"]
