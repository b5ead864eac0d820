"""The rows of a notes table."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from musicrules.batch.result import BatchResult, Block
from musicrules.collection.source import Source
from musicrules.formats.sources import read_performance
from musicrules.model.score import Mark, Score
from musicrules.model.unfolding import as_played


def note_rows(repeats: bool, sources: Sequence[Source]) -> BatchResult[list[Block]]:
    result = BatchResult[list[Block]]([])
    return result.with_rows(result.attempt(partial(_block, repeats, result.repairs), sources))


def _block(repeats: bool, mended: list[dict[str, str]], source: Source) -> Block:
    music = source.read()
    if isinstance(music, Score):
        score = as_played(music, repeats=repeats)
        columns, repairs = _score_columns(score), score.repairs
    else:
        performance = read_performance(music)
        notes, repairs = performance.notes, performance.repairs
        columns = {"pitch": notes["pitch"].astype(np.int64)}
        columns |= {name: notes[name] for name in ("onset_sec", "offset_sec", "velocity")}
    mended += [{"file": source.file, "repair": repair} for repair in repairs]
    return {"file": source.file, **columns}


def _score_columns(score: Score) -> dict[str, np.ndarray]:
    notes = score.notes
    return {
        "pitch": notes["pitch"].astype(np.int64),
        "onset_quarter": score.onset_quarter,
        "duration_quarter": score.duration_quarter,
        "is_grace": score.has(Mark.GRACE),
        "bar": score.bars["number"][notes["bar"]],
        **{name: notes[name].astype(np.int64) for name in ("part", "staff", "voice")},
        "score_id": notes["id"],
        "pass": notes["pass"].astype(np.int64),
    }
