"""What the other notes do around the melody note."""

import numpy as np

from musicrules.expression.attributes.definition import nominal, numeric
from musicrules.expression.context import Context
from musicrules.theory.line import count_between, first_of, following, previous
from musicrules.theory.timeline import span_at


@numeric("the number of other notes struck with the note")
def notes_struck(context: Context) -> np.ndarray:
    return context.struck_with


@numeric("the number of other notes struck with the next note")
def next_notes_struck(context: Context) -> np.ndarray:
    return following(context.struck_with)


@numeric("the gain in notes struck since the previous note")
def thickening(context: Context) -> np.ndarray:
    return context.struck_with - previous(context.struck_with)


@numeric("the number of other notes that the melody's hand strikes with it")
def doubling(context: Context) -> np.ndarray:
    others = context.others
    note = span_at(context.onset, others["onset_tick"])
    fields = ["onset_tick", "part", "staff"]
    return np.bincount(note[others[fields] == context.notes[fields][note]], minlength=len(context))


@numeric("the number of other notes that the melody's hand strikes with the next note")
def next_doubling(context: Context) -> np.ndarray:
    return following(doubling(context))


@nominal("the accompaniment under the note", "moving together held silent")
def accompaniment(context: Context) -> np.ndarray:
    """Moving if it strikes during the note; else together with it, held from before or silent."""
    ends = np.sort(context.others["onset_tick"] + context.others["duration_tick"])
    sounding = np.searchsorted(context.others["onset_tick"], context.onset, "right")
    sounding -= np.searchsorted(ends, context.onset, "right")
    cases = {
        "moving": accompaniment_onsets(context) > 0,
        "together": context.struck_with > 0,
        "held": sounding > 0,
    }
    return first_of(cases, "silent")


@nominal("the accompaniment under the next note", "moving together held silent")
def next_accompaniment(context: Context) -> np.ndarray:
    return following(accompaniment(context))


@numeric("the number of accompaniment strokes while the note is held")
def accompaniment_onsets(context: Context) -> np.ndarray:
    return count_between(context.other_onsets, context.onset + 1, context.onset + context.duration)


@numeric("the number of accompaniment strokes a beat around the note")
def accompaniment_rate(context: Context) -> np.ndarray:
    """From a beat before the note's start until just short of a beat after it."""
    reach = context.beat_length
    return count_between(context.other_onsets, context.onset - reach, context.onset + reach) / 2
