"""An alignment as a table, one row a link."""

import numpy as np
import pandas as pd

from musicrules.model.alignment import Alignment, Link
from musicrules.tables.frames import TEXT


def link_table(alignment: Alignment) -> pd.DataFrame:
    score, links = alignment.score, alignment.links[_playing_order(alignment)]
    rows, notes = links["score_row"], score.notes[links["score_row"]]
    played = alignment.performance.notes[links["performance_row"]]
    written, struck = rows >= 0, links["performance_row"] >= 0

    def where(known: np.ndarray, values: np.ndarray, dtype: object = "float64") -> pd.Series:
        return pd.Series(values, dtype=dtype).where(known)

    return pd.DataFrame(
        {
            "kind": np.array([kind.name.lower() for kind in Link])[links["kind"]],
            "score_id": where(written, notes["id"], TEXT),
            "pass": where(written, notes["pass"], "Int64"),
            "pitch": np.where(struck, played["pitch"], notes["pitch"]).astype(np.int64),
            "onset_sec": where(struck, played["onset_sec"]),
            "confidence": links["confidence"].round(4),
            "offset_sec": where(struck, played["offset_sec"]),
            "velocity": where(struck, played["velocity"]),
            "bar": where(written, score.bars["number"][notes["bar"]], TEXT),
            "onset_quarter": where(written, score.onset_quarter[rows]),
        }
    )


def _playing_order(alignment: Alignment) -> np.ndarray:
    """Sort the links by performed note, each deletion after the match written before it."""
    links, matches = alignment.links, alignment.matches
    latest = np.full(len(alignment.score.notes), -1)
    latest[matches["score_row"]] = matches["performance_row"]
    due = np.maximum.accumulate(latest)[links["score_row"]] + 0.5
    place = np.where(links["kind"] == Link.DELETION, due, links["performance_row"])
    return np.argsort(place, kind="stable")
