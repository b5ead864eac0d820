import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import musicrules
from musicrules.expression.works import resampling_keys
from musicrules.studies.bundled import write_performances


def groups(keys, names):
    return {frozenset(members) for _, members in names.groupby(keys.to_numpy())}


def played(works, pianists=3, notes=60):
    """Works that share their ids and their first 32 pitches, each played by several pianists."""
    random = np.random.default_rng(0)
    opening = random.integers(60, 72, 32)
    melodies = [np.append(opening, random.integers(60, 72, notes)) for _ in range(works)]
    return pd.concat(
        pd.DataFrame({"piece": f"{work}{pianist}", "pitch": melody}).assign(
            score_id=lambda rows: "n" + rows.index.astype(str), bar=lambda rows: rows.index // 4 + 1
        )
        for work, melody in zip("abcd", melodies, strict=False)
        for pianist in range(pianists)
    ).reset_index(drop=True)


@given(st.integers(0, 1000), st.sampled_from([0.6, 1]))
def test_works_are_recovered_in_any_order_and_with_rows_left_out(seed, share):
    notes = played(3).sample(frac=share, random_state=seed)
    expected = {frozenset(f"{work}{pianist}" for pianist in range(3)) for work in "abc"}
    assert groups(resampling_keys(notes), notes["piece"]) == expected


def test_a_stated_work_decides_and_joins_rows_without_one():
    notes = played(3)
    stated = notes.assign(work=notes["piece"].str[0].replace("b", "a"))
    assert resampling_keys(stated).nunique() == 2
    stated.loc[stated["piece"].isin(["a1", "c0"]), "work"] = None
    assert resampling_keys(stated).nunique() == 2


def test_one_score_file_is_one_work_in_a_table_cut_down():
    notes = pd.DataFrame({"piece": list("abcd"), "score_file": ["x", "y", "x", None]})
    assert groups(resampling_keys(notes), notes["piece"]) == set(map(frozenset, ["ac", "b", "d"]))


def test_a_single_work_falls_into_blocks_of_four_bars():
    notes = pd.DataFrame({"work": "w", "bar": ["9", "0", "5", "4", "8b", "1"]})
    assert resampling_keys(notes).tolist() == [2, 0, 1, 0, 1, 0]


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("piano")
    write_performances(folder)
    rows = pd.read_csv(next(folder.rglob("manifest.csv")))
    base = next(folder.rglob("manifest.csv")).parent
    rows = rows[rows["score"].isin(rows["score"].unique()[:2])].groupby("score").head(2)
    return rows.assign(**{n: [str(base / p) for p in rows[n]] for n in ("score", "performance")})


def test_copies_of_a_score_are_one_work_and_namesakes_are_two(manifest, tmp_path):
    for folder, row in zip(["a/x", "b/y", "c/x", "d/z"], manifest.itertuples(), strict=True):
        (tmp_path / folder).mkdir(parents=True)
        shutil.copy(row.score, tmp_path / folder / f"{folder[-1]}.musicxml")
        shutil.copy(row.performance, tmp_path / folder / f"{folder[-1]}_{folder[0]}.mid")
    works = musicrules.expression_table(tmp_path, jobs=1).groupby("piece")["work"].first()
    assert works.to_dict() == {"x_a": "x", "y_b": "x", "x_c": "x (2)", "z_d": "x (2)"}


def test_a_manifest_can_state_the_work(manifest):
    table = musicrules.expression_table(manifest.assign(work="Suite"), jobs=1)
    assert set(table["work"]) == {"Suite"}


def test_vienna_has_four_works_with_or_without_its_scores(data, tmp_path):
    for match in (data / "vienna4x22" / "match").glob("*_p0[123].match"):
        shutil.copy(match, tmp_path)
    table = musicrules.expression_table(tmp_path, jobs=1)
    assert table["work"].nunique() == 4
    older = table.drop(columns="work").dropna(subset=["timing", "dynamics"]).sort_values("pitch")
    assert groups(resampling_keys(older), older["piece"]) == groups(table["work"], table["piece"])
