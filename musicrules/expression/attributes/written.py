"""What the composer wrote on and around the note: slurs, dynamics, articulation and ornaments.

In a score without any slur, or before its first dynamic mark, those attributes are missing. So is
whatever the score's source cannot state.
"""

import numpy as np

from musicrules.expression.attributes.definition import needs, nominal, numeric
from musicrules.expression.context import Context
from musicrules.expression.markings import tempo_drift
from musicrules.model.score import Detail, Mark
from musicrules.theory.groups import capped, group_ends, notes_after, place_in_group
from musicrules.theory.line import by_sign, first_of, following, named, previous


@nominal("the note's place in a slur", "first inside last outside")
def slur_position(context: Context) -> np.ndarray:
    if not context.slurred.any():
        return np.full(len(context), None)
    return place_in_group(~context.slurred, "outside")


@nominal("the previous note's place in a slur", "first inside last outside")
def prev_slur_position(context: Context) -> np.ndarray:
    return previous(slur_position(context))


@nominal("the next note's place in a slur", "first inside last outside")
def next_slur_position(context: Context) -> np.ndarray:
    return following(slur_position(context))


@numeric("the number of notes under the slur (0 without one, at most 8)")
def slur_length(context: Context) -> np.ndarray:
    first, last = group_ends(~context.slurred)
    return np.where(context.slurred.any(), capped(last - first + 1) * (last > first), np.nan)


@numeric("the number of notes still to come under the slur (at most 8)")
def slur_remaining(context: Context) -> np.ndarray:
    return np.where(context.slurred.any(), notes_after(~context.slurred), np.nan)


@nominal("the note's articulation mark", "staccato tenuto fermata none")
@needs(Detail.MARKS)
def articulation_mark(context: Context) -> np.ndarray:
    cases = {
        "staccato": context.has(Mark.STACCATO | Mark.STACCATISSIMO),
        "tenuto": context.has(Mark.TENUTO),
        "fermata": context.has(Mark.FERMATA),
    }
    return first_of(cases, "none")


@nominal("the next note's articulation mark", "staccato tenuto fermata none")
def next_articulation_mark(context: Context) -> np.ndarray:
    return following(articulation_mark(context))


@nominal("the note's written link to the next", "rest detached slurred unmarked")
@needs(Detail.DIRECTIONS)
def link_next(context: Context) -> np.ndarray:
    """A repeated pitch is detached, even under a slur."""
    cases = {
        "rest": context.rest_after > 0,
        "detached": context.has(Mark.STACCATO | Mark.STACCATISSIMO) | (context.step_out == 0),
        "slurred": context.slurred,
    }
    return first_of(cases, "unmarked")


@nominal("the previous note's written link to this one", "rest detached slurred unmarked")
def link_prev(context: Context) -> np.ndarray:
    return context.before(link_next(context))


@numeric("the written dynamic (2 for pp, 3 for p, 5 for mf, 6 for f)")
def dynamic_level(context: Context) -> np.ndarray:
    return context.dynamics.level


@nominal("the written dynamic against the previous note's", "softer equal louder")
def dynamic_change(context: Context) -> np.ndarray:
    """A stress counts three levels more, as from p to f."""
    level = context.dynamics.loudness
    return by_sign(level - previous(level), ("softer", "equal", "louder"))


@nominal("the next note's written dynamic against this one's", "softer equal louder")
def next_dynamic_change(context: Context) -> np.ndarray:
    return following(dynamic_change(context))


@nominal("the written stress (sf, fp or an accent)", "absent present")
@needs(Detail.DIRECTIONS)
def stress_mark(context: Context) -> np.ndarray:
    return named(context.dynamics.stressed, ("absent", "present"))


@nominal("the hairpin or word over the note", "diminuendo none crescendo")
@needs(Detail.DIRECTIONS)
def hairpin(context: Context) -> np.ndarray:
    return by_sign(context.dynamics.swell, ("diminuendo", "none", "crescendo"))


@nominal("the written change of tempo", "slower none faster")
@needs(Detail.DIRECTIONS)
def tempo_mark(context: Context) -> np.ndarray:
    return by_sign(tempo_drift(context), ("slower", "none", "faster"))


@nominal("the note's ornament", "trill grace-note arpeggio none")
@needs(Detail.MARKS)
def ornament(context: Context) -> np.ndarray:
    """A turn, a mordent and a tremolo count as a trill."""
    cases = {
        "trill": context.has(Mark.ORNAMENT),
        "grace-note": context.graces > 0,
        "arpeggio": context.has(Mark.ARPEGGIO),
    }
    return first_of(cases, "none")


@nominal("the note's place among grace notes", "after-grace-notes beside-a-graced-note none")
@needs(Detail.MARKS)
def grace_position(context: Context) -> np.ndarray:
    graced = context.graces > 0
    return first_of(
        {"after-grace-notes": graced, "beside-a-graced-note": previous(graced) | following(graced)},
        "none",
    )


@numeric("the number of grace notes before the note")
@needs(Detail.MARKS)
def grace_notes(context: Context) -> np.ndarray:
    return context.graces


@nominal("the previous note's ornament", "trill grace-note arpeggio none")
def prev_ornament(context: Context) -> np.ndarray:
    return previous(ornament(context))


@nominal("the next note's ornament", "trill grace-note arpeggio none")
def next_ornament(context: Context) -> np.ndarray:
    return following(ornament(context))
