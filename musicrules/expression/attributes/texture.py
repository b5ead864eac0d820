"""What the other notes do around the melody note."""

import numpy as np

from musicrules.expression.attribute_set import AttributeSet
from musicrules.expression.context import Context
from musicrules.theory.line import (
    count_between,
    first_of,
    following,
    previous,
)
from musicrules.theory.metre import span_at

ATTRIBUTES = AttributeSet()
numeric, nominal = ATTRIBUTES.numeric, ATTRIBUTES.nominal


@numeric("the number of other notes struck with the note")
def notes_struck(line: Context) -> np.ndarray:
    return line.struck_with


@numeric("the number of other notes struck with the next note")
def next_notes_struck(line: Context) -> np.ndarray:
    return following(line.struck_with)


@numeric("the gain in notes struck since the previous note")
def thickening(line: Context) -> np.ndarray:
    return line.struck_with - previous(line.struck_with)


@numeric("the number of other notes that the melody's hand strikes with it")
def doubling(line: Context) -> np.ndarray:
    others = line.others
    note = span_at(line.onset, others["onset_tick"])
    fields = ["onset_tick", "part", "staff"]
    return np.bincount(note[others[fields] == line.notes[fields][note]], minlength=len(line))


@numeric("the number of other notes that the melody's hand strikes with the next note")
def next_doubling(line: Context) -> np.ndarray:
    return following(doubling(line))


@nominal("the accompaniment under the note")
def accompaniment(line: Context) -> np.ndarray:
    ends = np.sort(line.others["onset_tick"] + line.others["duration_tick"])
    sounding = np.searchsorted(line.others["onset_tick"], line.onset, "right")
    sounding -= np.searchsorted(ends, line.onset, "right")
    cases = {
        "moving": accompaniment_onsets(line) > 0,
        "together": line.struck_with > 0,
        "held": sounding > 0,
    }
    return first_of(cases, "silent")


@nominal("the accompaniment under the next note")
def next_accompaniment(line: Context) -> np.ndarray:
    return following(accompaniment(line))


@numeric("the number of accompaniment strokes while the note is held")
def accompaniment_onsets(line: Context) -> np.ndarray:
    return count_between(line.other_onsets, line.onset + 1, line.onset + line.duration)


@numeric("the number of accompaniment strokes a beat around the note")
def accompaniment_rate(line: Context) -> np.ndarray:
    reach = line.beat_length
    return count_between(line.other_onsets, line.onset - reach, line.onset + reach) / 2
