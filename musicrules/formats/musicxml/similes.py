"""Bar and beat repeats. The standard wants their notes written; many files have rests."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from musicrules.errors import MAX_NOTES
from musicrules.formats.drafts import REST, NoteDraft, PartDraft, Place, Time

_END = (2**31, 0)


class Simile(NamedTuple):
    """A passage of one staff, or of all if ``staff`` is 0, that repeats ``bars`` or a ``beat``."""

    staff: int
    bars: int
    beat: Time
    start: Place
    stop: Place = _END


def write_out(part: PartDraft, similes: list[Simile]) -> None:
    """Fill each bar or beat under a sign, where its staff has no notes of its own."""
    by_bar: dict[int, list[NoteDraft]] = defaultdict(list)
    for note in part.notes:
        if note[4] != REST:
            by_bar[note[1]].append(note)
    starts: list[Time] = [0, *accumulate(part.lengths)]
    steps = 0
    for simile in sorted(similes, key=lambda simile: simile.start):
        repeated = _bars(part, simile) if simile.bars else _beats(starts, simile)
        for source, (bar, offset), length in repeated:
            filled = {note[6] for note in by_bar[bar] if 0 <= note[2] - offset < length}
            copies: list[NoteDraft] = [
                ("", bar, note[2] - source[1] + offset, *note[3:])
                for note in by_bar[source[0]]
                if 0 <= note[2] - source[1] < length
                and simile.staff in (0, note[6])
                and note[6] not in filled
            ]
            steps += 1 + len(by_bar[bar]) + len(by_bar[source[0]])
            if steps > MAX_NOTES:
                raise ValueError(f"its bar-repeat signs stand for more than {MAX_NOTES:,} notes")
            by_bar[bar] += copies
            part.notes += copies
            part.repairs["wrote out the notes that a repeat sign stands for"] += len(copies)


def _bars(part: PartDraft, simile: Simile) -> Iterator[tuple[Place, Place, Time]]:
    """Give the source, the place and the length of each repeated bar."""
    stop = simile.stop[0] + (simile.stop[1] > 0)
    for bar in range(max(simile.start[0], simile.bars), min(stop, len(part.lengths))):
        part.lengths[bar] = part.lengths[bar] or part.lengths[bar - simile.bars]
        yield (bar - simile.bars, 0), (bar, 0), part.lengths[bar]


def _beats(starts: list[Time], simile: Simile) -> Iterator[tuple[Place, Place, Time]]:
    def place(time: Time) -> Place:
        bar = bisect_right(starts, time) - 1
        return bar, time - starts[bar]

    now = starts[simile.start[0]] + simile.start[1]
    while 0 < simile.beat <= now < starts[-1] and place(now) < simile.stop:
        yield place(now - simile.beat), place(now), simile.beat
        now += simile.beat
