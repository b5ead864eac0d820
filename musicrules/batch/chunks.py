"""Share out the files: in chunks, which are stored as parts, and in tours, which workers take.

The performances of one score go to one worker, which then reads and describes that score once.
"""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from os.path import dirname

from musicrules.batch.result import Input, Item
from musicrules.collection.pairing import stated_stems
from musicrules.collection.source import Source

_CHUNK_BYTES = 2**19
_MOST_BYTES = 2 * _CHUNK_BYTES
_LEAST_FILE_BYTES = 2**11  # opening a file costs about as much as reading this many bytes
_WORDY = (".match", ".musicxml", ".xml", ".mei")
# Against a byte of a MIDI recording: the bytes of a match file that are as much work, and the work
# of reading and describing a byte of a score.
_MATCH_BYTES, _WORDY_SCORE, _TERSE_SCORE = 16, 1 / 8, 3


def split(items: Sequence[Input]) -> list[list[Input]]:
    """Cut a list into chunks of similar work.

    The cuts depend on the files themselves, not on the workers or on a file's position, so adding
    or changing a file leaves the chunks far from it as they were, and a run can be resumed.
    """
    runs = [(score, list(run)) for score, run in groupby(items, _score_of)]
    times = Counter(score for score, _ in runs)
    chunks: list[list[Input]] = []
    load, cut = 0, True
    for score, run in runs:
        is_scattered = bool(score) and times[score] > 1  # a tour will bring its chunks together
        for part in _slices(run) if score else ([item] for item in run):
            own = weight(part)
            if cut or is_scattered or load + own > _MOST_BYTES:
                chunks.append([])
                load = 0
            chunks[-1] += part
            load += own
            lot = zlib.crc32(part[-1].file.encode()) % (_CHUNK_BYTES // 2)
            cut = is_scattered or (load >= _CHUNK_BYTES // 2 and lot < own)
    return chunks


def tours(chunks: Sequence[Sequence[Item]]) -> list[list[int]]:
    """Group the positions of the chunks that are of one score, as far as one task can hold them."""
    found: list[list[int]] = []
    latest: dict[str, list[int]] = {}
    loads: dict[str, int] = {}
    for position, chunk in enumerate(chunks):
        if not (score := _score_of(chunk[0])):
            found.append([position])
            continue
        own = weight(chunk, with_scores=False)
        if score not in latest or loads[score] + own > _MOST_BYTES:
            latest[score], loads[score] = [], 0
            found.append(latest[score])
        latest[score].append(position)
        loads[score] += own
    return found


def weight(items: Sequence[Item], *, with_scores: bool = True) -> int:
    """Estimate the work, in bytes of MIDI. A score counts once, also within match files."""
    total, scores = 0, {}
    for item in items:
        if isinstance(item, Source):
            total += max(item.size, _LEAST_FILE_BYTES)
            continue
        take, score = item.performance, item.score or item.performance
        total += max(take.size // (_MATCH_BYTES if take.holds == "match" else 1), _LEAST_FILE_BYTES)
        if with_scores:
            per_byte = _WORDY_SCORE if score.suffix in _WORDY else _TERSE_SCORE
            scores[_score_of(item)] = int(score.size * per_byte)
    return total + sum(scores.values())


def _slices(run: list[Input]) -> Iterator[list[Input]]:
    count = min(weight(run, with_scores=False) // _MOST_BYTES + 1, len(run))
    edges = (len(run) * at // count for at in range(count + 1))
    return (run[start:stop] for start, stop in pairwise(edges))


def _score_of(item: Item) -> str:
    """Name a performance's score; empty for a tune."""
    if isinstance(item, Source):
        return ""
    if item.score:
        return f"{item.score.source_file} {item.score.file}"
    match = item.performance
    is_open = match.holds == "match" and not match.member and match.music is None
    return (_stated_score(match) if is_open else "") or dirname(match.source_file)  # noqa: PTH120


@lru_cache(2**12)
def _stated_score(match: Source) -> str:
    return " ".join(stated_stems(match, "score"))
