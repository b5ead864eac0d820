import random

import pytest

import musicrules
from musicrules.folk.kind import TUNES


@pytest.fixture(scope="module")
def tunes(tmp_path_factory, midi, put):
    folder = tmp_path_factory.mktemp("tunes")
    original, other = (random.Random(seed).choices(range(60, 72), k=60) for seed in (1, 2))
    melodies = {
        "a": original,
        "b": other,
        "c": [pitch + 5 for pitch in original],
        "d": [*original[:30], 73, *original[31:]],
    }
    for name, pitches in melodies.items():
        put(folder / f"{name}.mid", midi(pitches))
    return musicrules.feature_table(folder, jobs=1)


def test_a_transposed_copy_and_a_close_variant_share_a_group(tunes):
    assert tunes["variant_group"].factorize()[0].tolist() == [0, 1, 0, 0]
    assert TUNES.resampling_units(tunes).tolist() == [0, 1, 0, 0]


def test_copies_are_found_in_a_table_without_the_column(tunes):
    assert TUNES.resampling_units(tunes.drop(columns="variant_group")).tolist() == [0, 1, 0, 3]


def test_unrelated_tunes_stand_alone(tunes):
    assert TUNES.resampling_units(tunes[:2]) is None
