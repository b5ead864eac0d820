"""What the composer wrote on and around the note: slurs, dynamics, articulation and ornaments.

In a score without any slur, or before its first dynamic mark, those attributes are missing.
"""

import numpy as np

from musicrules.expression.attribute_set import AttributeSet
from musicrules.expression.context import Context
from musicrules.expression.markings import tempo_drift
from musicrules.model.score import Mark
from musicrules.theory.line import (
    by_sign,
    capped,
    first_of,
    following,
    group_ends,
    named,
    notes_after,
    place_in_group,
    previous,
)

ATTRIBUTES = AttributeSet()
numeric, nominal = ATTRIBUTES.numeric, ATTRIBUTES.nominal


@nominal("the note's place in a slur")
def slur_position(line: Context) -> np.ndarray:
    if not line.slurred.any():
        return np.full(len(line), None)
    return place_in_group(~line.slurred, "outside")


@nominal("the previous note's place in a slur")
def prev_slur_position(line: Context) -> np.ndarray:
    return previous(slur_position(line))


@nominal("the next note's place in a slur")
def next_slur_position(line: Context) -> np.ndarray:
    return following(slur_position(line))


@numeric("the number of notes under the slur (0 without one, at most 8)")
def slur_length(line: Context) -> np.ndarray:
    first, last = group_ends(~line.slurred)
    return np.where(line.slurred.any(), capped(last - first + 1) * (last > first), np.nan)


@numeric("the number of notes still to come under the slur (at most 8)")
def slur_remaining(line: Context) -> np.ndarray:
    return np.where(line.slurred.any(), notes_after(~line.slurred), np.nan)


@nominal("the note's articulation mark")
def articulation_mark(line: Context) -> np.ndarray:
    cases = {
        "staccato": line.has(Mark.STACCATO | Mark.STACCATISSIMO),
        "tenuto": line.has(Mark.TENUTO),
        "fermata": line.has(Mark.FERMATA),
    }
    return first_of(cases, "none")


@nominal("the next note's articulation mark")
def next_articulation_mark(line: Context) -> np.ndarray:
    return following(articulation_mark(line))


@nominal("the note's written link to the next")
def link_next(line: Context) -> np.ndarray:
    cases = {
        "rest": line.rest_after > 0,
        "detached": line.has(Mark.STACCATO | Mark.STACCATISSIMO) | (line.step_out == 0),
        "slurred": line.slurred,
    }
    return first_of(cases, "unmarked")


@nominal("the previous note's written link to this one")
def link_prev(line: Context) -> np.ndarray:
    return previous(link_next(line))


@numeric("the written dynamic (2 for pp, 3 for p, 5 for mf, 6 for f)")
def dynamic_level(line: Context) -> np.ndarray:
    return line.dynamics.level


@nominal("the written dynamic against the previous note's")
def dynamic_change(line: Context) -> np.ndarray:
    level = line.dynamics.loudness
    return by_sign(level - previous(level), ("softer", "equal", "louder"))


@nominal("the next note's written dynamic against this one's")
def next_dynamic_change(line: Context) -> np.ndarray:
    return following(dynamic_change(line))


@nominal("the written stress (sf, fp or an accent)")
def stress_mark(line: Context) -> np.ndarray:
    return named(line.dynamics.stressed, ("absent", "present"))


@nominal("the hairpin or word over the note")
def hairpin(line: Context) -> np.ndarray:
    return by_sign(line.dynamics.swell, ("diminuendo", "none", "crescendo"))


@nominal("the written change of tempo")
def tempo_mark(line: Context) -> np.ndarray:
    return by_sign(tempo_drift(line), ("slower", "none", "faster"))


@nominal("the note's ornament")
def ornament(line: Context) -> np.ndarray:
    cases = {
        "trill": line.has(Mark.ORNAMENT),
        "grace-note": line.graces > 0,
        "arpeggio": line.has(Mark.ARPEGGIO),
    }
    return first_of(cases, "none")


@nominal("the note's place among grace notes")
def grace_position(line: Context) -> np.ndarray:
    graced = line.graces > 0
    return first_of(
        {"after-grace-notes": graced, "beside-a-graced-note": previous(graced) | following(graced)},
        "none",
    )


@numeric("the number of grace notes before the note")
def grace_notes(line: Context) -> np.ndarray:
    return line.graces


@nominal("the previous note's ornament")
def prev_ornament(line: Context) -> np.ndarray:
    return previous(ornament(line))


@nominal("the next note's ornament")
def next_ornament(line: Context) -> np.ndarray:
    return following(ornament(line))
