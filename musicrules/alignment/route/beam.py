"""The compiled core of the search: Viterbi's algorithm with a beam.

A hypothesis stands on a chord and remembers its tempo, the pitches struck there, and those still
owed from the chords just passed. One more hypothesis stands outside the score and explains any note
at no cost, so a cost is roughly a negative log likelihood ratio against "some other music".
The beam has a fixed size, which makes time and memory linear in the length of the recording.

For each note, every hypothesis in the beam makes *offers* for the chords that it could move to. The
cheapest offer for each chord is kept, and the cheapest of those are the next beam. A hypothesis
that has only just reached its chord competes in a slot of its own, since its pitches are yet to
count for it. Otherwise a repeated chord would always be placed at the earliest of its strikes.
"""

import numpy as np
from numba import njit

from musicrules.alignment.route.records import PREVIEW, Chord, Hypothesis, Jump, Note, table
from musicrules.bits import popcount
from musicrules.kernels import kernel

# What a performed note does. A move from 0 up is the index of the jump that it takes.
OUTSIDE, LANDS, EXTRA, LATE, STRIKES = -5, -4, -3, -2, -1

REACH = 10  # chords that one note can move ahead

# What a note costs. Below 0 it speaks for the score, above 0 for other music.
_STRIKE = -2.5  # an expected pitch: the unit that the other costs are weighed against
_LATE = -2.0  # an owed pitch, which more than makes up for having been missed
_ORNAMENT = -0.7  # an ornament allows up to five pitches, so a hit says less
_OTHER_HALF = 0.0  # of a tremolo between two notes, if that is what the next or last one is
_DISPLACED = -1.0  # an expected pitch in the next octave, as under a missing 8va sign
_RESTRIKE = 1.0  # a pitch of this chord again, which is likelier than a foreign one
_EXTRA = 2.0  # any other note: one right note outweighs it
MISSED = 1.8  # a written note left out: one right note outweighs that too
_JUMP = 1.0  # small, so that it only settles ties for playing straight on
_RESUME = 14.0  # coming back in about where the player would be: less than any other landing
AT_TOP = (
    2 * _EXTRA
)  # beginning costs less at the first two chords, which are tried whatever follows

_OFF_TIME = 4.0  # the most that timing can cost, so that a pause costs no more than a wrong note
_CHORD_SEC = 0.2  # a note this far behind its chord pays half of that
_TEMPO_ERROR = 0.39  # as does a chord whose (taken - due) / (taken + due) is this
_SLACK_SEC = 0.05  # added to both, so that an error of milliseconds in quick notes stays small
# The most that an owed pitch pays for its delay, and the delay that costs half. If it paid nothing,
# an accompaniment with a note too many could stay ahead of its melody.
_OVERDUE, _OVERDUE_SEC = 2.0, 0.3
# The tempo follows a share of each such error, up to a limit: a pause slows it by 12% at most.
_TEMPO_GAIN, _MOST_LAG = 0.3, 0.4

# The hypotheses kept, with which the time grows in step, and how far behind the best they may be:
# more than it costs to resume, or to make the dearest leap.
NARROW, WIDE = (24, 36), (48, 56)
_FRESH_SEC = 0.1  # for this long, a hypothesis has only just reached its chord
_BINS = 4  # to a unit of cost, when the beam is cut to size
_MOST_UNLIKE = 0.4  # the share of pitches that two previews may differ in
_LANDINGS = 256  # chords previewed for each note, which bounds the work on a long score

# What is kept of a hypothesis for tracing the path back. A row for each note and place in the beam.
_STEP = np.dtype([(name, np.int32) for name in ("chord", "parent", "move")])
# Record arrays, which are indexed like lists.
Notes = list[Note]
Chords = list[Chord]
Jumps = list[Jump]
Offers = list[Hypothesis]


def cheapest_path(
    notes: Notes, chords: Chords, jumps: Jumps, by_pitch: np.ndarray, width: tuple[int, int]
) -> np.ndarray:
    """Give each note's ``chord`` and ``move``. ``by_pitch`` lists the chords of each pitch."""
    size, margin = width
    slots = np.arange(2 * len(chords) + 1)
    offers = table(Hypothesis, slot=slots, chord=slots // 2, cost=np.inf)
    beam, bins = offers[:1].repeat(size), np.zeros(_BINS * margin + 1, np.int64)
    trace, path = np.empty(len(notes) * (size + 1), _STEP), np.empty(len(notes), _STEP)
    _search(notes, chords, jumps, by_pitch, (offers, beam, bins, trace, path))
    return path


@njit
def _wins(offer: Hypothesis, outside: Hypothesis, cost: float) -> bool:
    """Keep the cheapest offer for a chord. The offers made form a list that starts outside."""
    if cost >= offer.cost:
        return False
    if offer.cost == np.inf:
        offer.next, outside.next = outside.next, offer.slot
    offer.cost = cost
    return True


@njit
def _stay(old: Hypothesis, note: Note, chords: Chords, offers: Offers) -> None:
    """Explain a note without moving on: one of this chord, a late one, or an extra one."""
    chord, outside = chords[old.chord], offers[-1]
    new = offers[2 * old.chord + (note.sec - old.since_sec < _FRESH_SEC)]
    cost, move, played = _EXTRA, EXTRA, note.bit
    if note.bit & chord.pitches & ~old.struck:
        # The longer that a chord has been rolled already, the less a further lag counts.
        lag, rolled = (note.sec - old.last_sec) ** 2, (old.last_sec - old.since_sec) ** 2
        off_time = chord.strictness * _OFF_TIME * lag / (lag + _CHORD_SEC**2 + rolled)
        cost, move = _STRIKE + off_time, STRIKES
    elif note.bit & old.owed:
        at, quarters = old.chord, 0.0
        while at and not note.bit & chords[at].pitches:
            at, quarters = at - 1, quarters + chords[at].gap_quarter
        lag = (note.sec - old.since_sec + quarters * old.sec_per_quarter) ** 2
        cost, move = _LATE + chords[at].strictness * _OVERDUE * lag / (lag + _OVERDUE_SEC**2), LATE
    elif note.octaves & (chord.pitches | old.owed) and not note.bit & old.struck:
        cost, played = _DISPLACED, note.bit | note.octaves
    elif note.bit & chord.ornaments:
        cost = _ORNAMENT
    elif note.bit & chord.tremolos:
        cost = _OTHER_HALF
    elif note.bit & chord.pitches:
        cost = _RESTRIKE
    if _wins(new, outside, old.cost + cost):
        new.struck, new.owed = old.struck | played, old.owed & ~played
        new.parent, new.move = old.parent, move
        new.since_sec, new.sec_per_quarter = old.since_sec, old.sec_per_quarter
        new.last_sec = note.sec if move == STRIKES else old.last_sec


@njit
def _advance(
    old: Hypothesis, note: Note, chords: Chords, jumps: Jumps, offers: Offers, limit: float
) -> None:
    """Explain a note as the first of a later chord, straight ahead or past one jump."""
    here, outside = chords[old.chord], offers[-1]
    leaving = old.cost + _STRIKE + MISSED * popcount(here.required & ~old.struck)
    for jump in range(here.first_jump - 1, here.end_jump):
        straight = jump < here.first_jump
        move, arrived = (STRIKES, True) if straight else (jump, False)
        at, cost, quarters = old.chord, leaving, 0.0
        owed = old.owed | here.pitches & ~old.struck
        for _ in range(REACH):
            if not arrived and at == jumps[jump].source:
                at, arrived = jumps[jump].target, True
                cost, quarters = cost + _JUMP, quarters + jumps[jump].quarters
            elif at + 1 < len(chords):
                at += 1
                cost, quarters = cost + chords[at].straight, quarters + chords[at].gap_quarter
            else:
                break
            if cost > limit:
                break
            chord, new = chords[at], offers[2 * at + 1]
            if arrived and (note.bit | note.octaves) & chord.pitches:
                played, dearer = note.bit, 0.0
                if not note.bit & chord.pitches:
                    played, dearer = note.bit | note.octaves, _DISPLACED - _STRIKE
                took, due = note.sec - old.since_sec, quarters * old.sec_per_quarter
                lag = (took - due) / (took + due + 2 * _SLACK_SEC)
                weight = min(here.strictness, chord.strictness)
                off_time = weight * _OFF_TIME * lag**2 / (lag**2 + _TEMPO_ERROR**2)
                if _wins(new, outside, cost + dearer + off_time):
                    new.struck, new.owed = played, owed & chord.recent & ~chord.pitches
                    new.parent, new.move = old.parent, move
                    new.since_sec = new.last_sec = note.sec
                    change = weight * _TEMPO_GAIN * max(-_MOST_LAG, min(lag, _MOST_LAG))
                    new.sec_per_quarter = old.sec_per_quarter * (1 + change)
            cost, owed = cost + chord.passing, owed | chord.pitches


@njit
def _chord_from(note: Note, written: int, chords: Chords, by_pitch: np.ndarray) -> int:
    """Bisect for the first chord of a note's pitch that has so many notes written before it."""
    low, high = note.first_chord, note.end_chord
    while low < high:
        middle = (low + high) // 2
        if chords[by_pitch[middle]].notes_before < written:
            low = middle + 1
        else:
            high = middle
    return low


@njit
def _land(
    note: Note, turn: int, chords: Chords, by_pitch: np.ndarray, offers: Offers, limit: float
) -> None:
    """Come in from outside at chords whose next notes look like those about to be played.

    Of many chords that hold its pitch a note tries the first few, and a stretch of the others in
    turn. The player *resumes* if up to twice the notes played outside were written meanwhile.
    """
    outside, first, count = offers[-1], note.first_chord, note.end_chord - note.first_chord
    reach = 2 * (turn - outside.left_played) + PREVIEW
    if note.leap and limit < _STRIKE:  # too late to begin anew, so it can only resume
        first = _chord_from(note, outside.left_written - PREVIEW, chords, by_pitch)
        count = _chord_from(note, outside.left_written + reach + 1, chords, by_pitch) - first
    for tried in range(min(count, _LANDINGS)):
        rotates = count > _LANDINGS and tried > REACH
        at = by_pitch[first + ((turn * _LANDINGS + tried) % count if rotates else tried)]
        chord, new = chords[at], offers[2 * at + 1]
        resumes = -PREVIEW < chord.notes_before - outside.left_written <= reach
        returning = outside.cost + (_RESUME if resumes else chord.land + note.leap)
        cost = min(chord.begin, returning) + _STRIKE
        if cost > limit:
            continue
        unlike = popcount(chord.preview ^ note.preview) / popcount(chord.preview | note.preview)
        if (unlike < _MOST_UNLIKE or chord.begin < AT_TOP) and _wins(new, outside, cost):
            new.struck, new.owed, new.move = note.bit, 0, LANDS
            new.since_sec = new.last_sec = note.sec
            new.parent = outside.parent if returning < chord.begin else -1
            new.sec_per_quarter = note.preview_sec / chord.preview_quarter


@njit
def _remember(offer: Hypothesis, trace: np.ndarray, row: int) -> None:
    trace[row].chord, trace[row].parent, trace[row].move = offer.chord, offer.parent, offer.move
    offer.parent = row


@njit
def _prune(offers: Offers, beam: Offers, bins: np.ndarray, trace: np.ndarray, traced: int) -> int:
    """Move the cheapest offers to the beam, clear them all, and return the beam's size.

    Counting the offers in bins of cost spares sorting them.
    """
    outside, too_dear = offers[-1], len(bins) - 1
    best, at = outside.cost, outside.next
    while at >= 0:
        best, at = min(best, offers[at].cost), offers[at].next
    for level in range(len(bins)):
        bins[level] = 0
    at = outside.next
    while at >= 0:
        bins[int(min(_BINS * (offers[at].cost - best), too_dear))] += 1
        at = offers[at].next
    room = len(beam)
    for level in range(len(bins)):
        bins[level] = min(bins[level], room) if level < too_dear else 0
        room -= bins[level]
    size, at = 0, outside.next
    while at >= 0:
        offer = offers[at]
        level = int(min(_BINS * (offer.cost - best), too_dear))
        if bins[level]:
            bins[level] -= 1
            _remember(offer, trace, traced + size)
            beam[size] = offer
            size += 1
        offer.cost, at = np.inf, offer.next
    return size


@kernel()
def _search(notes: Notes, chords: Chords, jumps: Jumps, by_pitch: np.ndarray, work: tuple) -> None:
    offers, beam, bins, trace, path = work
    outside = offers[-1]
    outside.cost, outside.parent, outside.move = 0, -1, OUTSIDE
    size, traced = np.int64(0), np.int64(0)
    for turn in range(len(notes) + 1):
        best = outside.cost
        for row in range(size):
            old, chord = beam[row], chords[beam[row].chord]
            best = min(best, old.cost)
            if old.cost + chord.leave < outside.cost:
                outside.cost, outside.parent = old.cost + chord.leave, old.parent
                outside.left_written, outside.left_played = chord.notes_before, turn
        if turn == len(notes):  # every path ends by leaving the score
            break
        note, limit, outside.next = notes[turn], best + len(bins) // _BINS + _STRIKE, -1
        for row in range(size):
            old = beam[row]
            _stay(old, note, chords, offers)
            _advance(old, note, chords, jumps, offers, limit)
        _land(note, turn, chords, by_pitch, offers, limit)
        _remember(outside, trace, traced)
        size = _prune(offers, beam, bins, trace, traced + 1)
        traced += size + 1
    at = outside.parent
    for turn in range(len(notes) - 1, -1, -1):
        if at >= 0:
            path[turn], at = trace[at], trace[at].parent
        else:
            path[turn].chord, path[turn].move = len(chords), OUTSIDE
