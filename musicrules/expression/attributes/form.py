"""The note's place in its phrase, its section and the piece's repeats."""

import numpy as np

from musicrules.expression.attributes.definition import nominal, numeric
from musicrules.expression.context import Context
from musicrules.theory.groups import (
    capped,
    group_ends,
    notes_after,
    notes_before,
    place_in_group,
    progress_in_group,
)
from musicrules.theory.line import following, named
from musicrules.theory.phrases import CADENCES, closes_part
from musicrules.theory.timeline import span_at


@nominal("the cadence that arrives on the note", CADENCES)
def cadence(context: Context) -> np.ndarray:
    return named(context.phrases.cadence, CADENCES)


@numeric("the number of beats to the next cadence (at most 8)")
def beats_to_cadence(context: Context) -> np.ndarray:
    arrival = group_ends(context.phrases.cadence > 0)[1]
    beats = np.ceil((context.onset[arrival] - context.onset) / context.beat_length)
    return capped(np.where(context.phrases.cadence[arrival] > 0, beats, np.inf))


@nominal("the note's place in its phrase", "first inside last alone")
def phrase_position(context: Context) -> np.ndarray:
    return place_in_group(context.phrases.is_last)


@numeric("the share of the phrase that has passed")
def phrase_progress(context: Context) -> np.ndarray:
    return progress_in_group(context.onset, context.phrases.is_last)


@numeric("the number of notes since the last rest (at most 8)")
def notes_since_rest(context: Context) -> np.ndarray:
    return notes_before(context.rest_after > 0)


@numeric("the number of notes before the next rest (at most 8)")
def notes_to_rest(context: Context) -> np.ndarray:
    """The end of the piece counts as a rest."""
    return notes_after(context.rest_after > 0)


@numeric("the share of the section (between double bars) that has passed")
def section_progress(context: Context) -> np.ndarray:
    """A repeat sign and a new tempo, heading or metre also end a section."""
    section = span_at(context.sections.start_tick, context.onset)
    return progress_in_group(context.onset, closes_part(context) | (following(section) != section))


@nominal("the time that the passage is played", "first repeat")
def repetition(context: Context) -> np.ndarray:
    return named(context.notes["pass"] > 1, ("first", "repeat"))
