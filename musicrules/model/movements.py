"""One movement of a file that holds several."""

from dataclasses import replace

import numpy as np

from musicrules.errors import ReadError
from musicrules.model.repeats import movement_starts, tempo_changes
from musicrules.model.score import Score, Sign


def movement_of(score: Score, key: str) -> Score:
    """Cut the movement with this number, from 1, out of a written score. Notes keep their ids."""
    edges = [0, *sorted(movement_starts(score) or tempo_changes(score)), len(score.bars)]
    count = len(edges) - 1
    if key not in map(str, range(1, count + 1)):
        held = f"movements 1 to {count}" if count > 1 else "only one"
        raise ReadError(score.name, f"there is no movement {key}: the file has {held}")
    first, stop = edges[int(key) - 1], edges[int(key)]
    bars = score.bars[first:stop].copy()
    origin = int(bars["start_tick"][0])
    bars["start_tick"] -= origin
    bars["signs"] &= ~int(Sign.MOVEMENT)

    def within(table: np.ndarray) -> np.ndarray:
        own = table[(first <= table["bar"]) & (table["bar"] < stop)]
        own["bar"] -= first
        own["onset_tick"] -= origin
        return own

    order = tuple(row - first for row in score.play_order or () if first <= row < stop)
    return replace(
        score,
        name=f"{score.name}#{key}",
        notes=within(score.notes),
        bars=bars,
        markings=within(score.markings),
        play_order=order or None,
        named_jumps={
            row - first: target - first
            for row, target in score.named_jumps.items()
            if first <= min(row, target) and max(row, target) < stop
        },
    )
