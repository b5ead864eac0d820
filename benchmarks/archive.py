"""A melody table like that of all of ASAP, made up from the performances of smaller corpora.

No two works have the same attributes, and no two performances the same playing, so that nothing is
gained by finding copies. The notes keep their files and times, so a report can engrave them.
"""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

import musicrules
from musicrules.expression.kind import NOTES
from musicrules.tables.io import save_table

ROWS = 1_400_000
_ROWS_A_WORK, _ROWS_A_PERFORMANCE = 6100, 1320  # as in ASAP
_CORPORA = ("asap-more", "asap", "batik/match")
_CHANGED_ATTRIBUTES, _CHANGED_PLAYING = 0.04, 0.2


def real_performances(data: Path) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"):
        return pd.concat([musicrules.expression_table(data / name) for name in _CORPORA])


def write_archive(real: pd.DataFrame, file: Path, rows: int, columns: Sequence[str] = ()) -> None:
    schema = pa.Schema.from_pandas(real, preserve_index=False).remove_metadata()
    works = _works(real, rows, np.random.default_rng(0))
    parts = (pa.Table.from_pandas(work, schema, preserve_index=False) for work in works)
    save_table((part.select(columns or schema.names) for part in parts), file)


def _works(real: pd.DataFrame, rows: int, random: np.random.Generator) -> Iterator[pd.DataFrame]:
    originals = [notes.reset_index(drop=True) for _, notes in real.groupby("work")]
    count = rows // _ROWS_A_WORK
    chosen = [originals[k] for k in np.resize(random.permutation(len(originals)), count)]
    lengths = np.array([len(notes) / notes["piece"].nunique() for notes in chosen])
    # A few long works are played by dozens of pianists, and many works by one.
    fame = random.lognormal(0, 0.8, count) * lengths**0.6
    scales = np.linspace(0, 2 * rows / (fame @ lengths), 2000)
    plans = (np.ceil(scale * fame).astype(int) for scale in scales)
    plan = next(plan for plan in plans if plan @ lengths >= rows)
    for number, (notes, performances) in enumerate(zip(chosen, plan, strict=True)):
        notes = _recomposed(notes, random).assign(work=f"{notes['work'].iat[0]} ({number})")
        models = [each for _, each in notes.groupby("piece")]
        pianists = random.choice(rows // _ROWS_A_PERFORMANCE // 4 + 60, performances, replace=False)
        played = (_replayed(models[k % len(models)], p, random) for k, p in enumerate(pianists))
        yield pd.concat(played)


def _columns(notes: pd.DataFrame, *roles: str) -> list[str]:
    return [each.name for each in NOTES.columns if each.role in roles and each.name in notes]


def _recomposed(notes: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Give each written note a few attributes of other notes, the same in all performances."""
    written, names = pd.factorize(notes["score_id"])
    changed = {}
    for name in _columns(notes, "attribute"):
        is_changed = random.random(len(names)) < _CHANGED_ATTRIBUTES
        donors = random.integers(len(notes), size=len(names))
        sources = np.where(is_changed[written], donors[written], notes.index)
        changed[name] = notes[name].array.take(sources)
    return pd.DataFrame({**notes, **changed})


def _replayed(model: pd.DataFrame, pianist: int, random: np.random.Generator) -> pd.DataFrame:
    """Play some notes as the model played others, and no note exactly as it did."""
    sources = np.arange(len(model))
    is_changed = random.random(len(model)) < _CHANGED_PLAYING
    sources[is_changed] = random.permutation(sources[is_changed])
    changed = {name: model[name].array.take(sources) for name in _columns(model, "measurement")}
    for name, values in changed.items():
        if name.endswith(("_ratio", "_sec")):
            changed[name] = values * random.lognormal(0, 0.002, len(model))
    changed |= {name: model[name].array.take(sources) for name in _columns(model, "label")}
    changed["performer"] = f"Pianist {pianist}"
    changed["piece"] = f"{model['work'].iat[0]}/{pianist}"
    return pd.DataFrame({**model, **changed})
