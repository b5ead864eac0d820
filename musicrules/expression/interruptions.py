"""Where the playing broke off, so that the time to the next melody note is no tempo."""

import numpy as np

from musicrules.model.alignment import Alignment, Link
from musicrules.model.score import Mark, Score, Sign
from musicrules.theory.line import Line, following, previous

_TURNS = int(Sign.REPEAT_END | Sign.TO_CODA | Sign.FINE | Sign.DA_CAPO | Sign.DAL_SEGNO)
_EXTRA_NOTES = 3  # one or two are a slip of the finger
_DELAY_SEC = 1.0  # an ornament that the score lacks takes less


def find_interruptions(alignment: Alignment, line: Line, onset_sec: np.ndarray) -> np.ndarray:
    """Mark the melody notes that are followed by an unwritten leap or by a second try."""
    leaps_so_far = np.searchsorted(_leaps(alignment.score), line.bar)
    return (following(leaps_so_far) > leaps_so_far) | _second_tries(alignment, line, onset_sec)


def _leaps(score: Score) -> np.ndarray:
    """The bars after which the route turns where the score has no sign, as after a false start."""
    turns = np.diff(score.route or ()) != 1
    signed = (score.bars["signs"][:-1] & _TURNS != 0) | (score.bars["endings"][1:] != 0)
    return np.flatnonzero(turns & ~signed)


def _second_tries(alignment: Alignment, line: Line, onset_sec: np.ndarray) -> np.ndarray:
    """The next note comes late, and two successive melody notes nearby are struck again first."""
    links, pitch = alignment.links, line.notes["pitch"]
    inserted = np.sort(links["performance_row"][links["kind"] == Link.INSERTION])
    extra = alignment.performance.notes[inserted]
    end_sec = following(onset_sec)
    period = (end_sec - onset_sec) / line.span
    late = (period - np.fmax(previous(period), following(period))) * line.span > _DELAY_SEC
    tries = np.zeros(len(line), bool)
    first, end = (np.searchsorted(extra["onset_sec"], sec) for sec in (onset_sec, end_sec))
    for row in np.flatnonzero(late & (end - first >= _EXTRA_NOTES) & ~line.has(Mark.ORNAMENT)):
        struck = extra["pitch"][first[row] : end[row]]
        again = np.isin(pitch[max(row - 1, 0) : row + 3], struck)
        tries[row] = (again[1:] & again[:-1]).any()
    return tries
