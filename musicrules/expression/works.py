"""Which rows of an expression table are of one work, and so are no independent evidence."""

import numpy as np
import pandas as pd

from musicrules.expression.gaps import dropped_before, first_times
from musicrules.tables.linking import first_alike, linked_groups

_PLACES = ("score_id", "onset_quarter")
_CLOCKS = ("onset_quarter", "onset_sec")
# Different works agree in about one pitch in ten, and editions of one in nearly all.
_AGREEMENT = 0.8
_LEAST_SHARED_NOTES = 8
_BARS_A_BLOCK = 4


def resampling_keys(notes: pd.DataFrame) -> pd.Series | None:
    """Key the notes by their work or, within a single work, by blocks of bars.

    No key depends on the order of the rows.
    """
    works = work_of(notes)
    if works is not None and works.nunique() > 1:
        return works
    return _bar_blocks(notes["bar"]) if "bar" in notes else works


def timeline(notes: pd.DataFrame) -> pd.DataFrame | None:
    """Give each row's ``work``, ``series`` and ``place``; None without a column of time.

    A written note has one place, whoever plays it and however often. Places count the notes,
    also those that were dropped from the table.
    """
    clock = next((name for name in _CLOCKS if name in notes), None)
    if clock is None:
        return None
    works = work_of(notes)
    line = pd.DataFrame({"time": pd.to_numeric(notes[clock], errors="coerce").to_numpy()})
    line["time"] = line["time"].replace([np.inf, -np.inf], np.nan)
    works = pd.Series("", notes.index) if works is None else works
    series = notes.get("piece", works)
    line["work"], line["series"] = _numbered(works), _numbered(series)
    if clock == "onset_sec":  # seconds differ between performances
        line["time"] = line.groupby("series", dropna=False)["time"].rank(method="dense")
    has_ids = "score_id" in notes and notes["score_id"].notna().all()
    line["note"] = _numbered(notes["score_id"]) if has_ids else line["time"]
    line["first"] = line.groupby(["work", "note"], dropna=False)["time"].transform("min")
    in_quarters = clock == "onset_quarter"
    if in_quarters and has_ids and "pass" in notes:
        line["first"] = first_times(line, notes["pass"])
    line["place"] = line.groupby(["work", "first", "note"], dropna=False).ngroup()
    if in_quarters:
        line["place"] += dropped_before(line, notes)[line["place"]]
    return pd.DataFrame({"work": works.array, "series": series.array, "place": line["place"]})


def _numbered(names: pd.Series) -> np.ndarray:
    """Numbers in the names' order take a tenth of their memory."""
    return pd.factorize(names, sort=True)[0].astype(np.int32)


def work_of(notes: pd.DataFrame) -> pd.Series | None:
    """Name each row's work; None if the table has neither ``work`` nor ``piece``.

    Where ``work`` is not stated, as in tables of release 0.1.0, pieces are of one work if they have
    one score file, or the same pitches at the same places.
    """
    stated = notes.get("work")
    if stated is not None and stated.notna().all():
        return stated
    if "piece" not in notes:
        return None if stated is None else stated.fillna("")
    piece, names = pd.factorize(notes["piece"].fillna(""), sort=True)
    links = [_same_notes(notes, piece, len(names))]
    for column in ("work", "score_file"):
        if column in notes:
            values = pd.factorize(notes[column])[0]
            links.append(first_alike(pd.Series(values).groupby(piece).max().to_numpy()))
    own = np.tile(np.arange(len(names)), len(links))
    groups = linked_groups(len(names), own, np.concatenate(links))
    return pd.Series(names[groups[piece]], notes.index)


def _same_notes(notes: pd.DataFrame, piece: np.ndarray, count: int) -> np.ndarray:
    """Give each piece the first whose pitches agree wherever both have a row; else itself."""
    place = next((name for name in _PLACES if name in notes), None)
    if place is None or "pitch" not in notes or count == 1:
        return np.arange(count)
    places = notes.groupby(place, dropna=False, observed=True).ngroup().to_numpy()
    pitched = notes.groupby([place, "pitch"], dropna=False, observed=True).ngroup().to_numpy()
    shared, agreeing = (_in_common(piece, keys) for keys in (places, pitched))
    enough = np.maximum.outer(shared.diagonal(), shared.diagonal()).clip(max=_LEAST_SHARED_NOTES)
    alike = (shared >= enough) & (agreeing >= _AGREEMENT * shared)
    return linked_groups(count, *np.nonzero(alike))


def _in_common(piece: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Count the keys that each two pieces share."""
    from scipy.sparse import csr_array

    holds = csr_array((np.ones(len(keys), bool), (piece, keys))).astype(np.int32)
    return (holds @ holds.T).toarray()


def _bar_blocks(bars: pd.Series) -> pd.Series:
    """Go by the printed numbers, so that a repeat and all pianists' playing of it stay together."""
    codes, printed = pd.factorize(bars.fillna(""))
    numbers = pd.Series(printed.astype(str)).str.extract(r"(\d{1,9})")[0].fillna(0).astype(int)
    return pd.Series((numbers.to_numpy()[codes] - 1).clip(0) // _BARS_A_BLOCK, bars.index)
