"""The words for the musical features."""

from musicrules.folk.musical.form import LONG_FORM
from musicrules.folk.musical.tonic import MODES
from musicrules.folk.musical.words import PLACES, STEPS
from musicrules.folk.wording.kinds import portion, size
from musicrules.theory.names import INTERVALS, interval
from musicrules.wording import numbers
from musicrules.wording.attributes import (
    INF,
    MEASURED,
    Amount,
    Signed,
    Tests,
    Together,
    Wording,
    Words,
    counted,
    each,
    share,
)

_CONTOURS = {"arch": "arch-shaped", "valley": "valley-shaped", "descending": "falling"}
_CONTOURS |= {"ascending": "rising", "level": "level"}
_METRES = {"free": "in free time", "one beat": "with one beat to the bar"}


def _place(template: str) -> Words:
    """Word a note by its steps from the final."""
    named = {place: f"the {place} the final" for place in PLACES} | {"final": "the final"}
    named |= {place: f"a note {place} the final" for place in (PLACES[0], PLACES[-1])}
    return Words(each(template, named))


def _from_the_final(template: str) -> Signed:
    def way(side: str) -> Amount:
        return Amount(
            template.format(f"{{}} {side} the final"),
            interval,
            least=0,
            comparing=MEASURED,
            special={(0, INF): template.format(f"{side} the final")},
            from_least=template.format(f"{side} the final by {{}}"),
            per="a semitone",
        )

    return Signed.of(way, "above", "below", template.format("at the final"))


def _reach(side: str) -> Amount:
    special = {(0, 0): f"that never go {side} the final", (0, INF): f"that go {side} the final"}
    return Amount(f"that go {{}} {side} the final", interval, least=0, special=special)


def _depth(tests: Tests) -> list[str]:
    """The lowest note is never above the final, so it is said by how far below it is."""
    (allowed,) = tests.values()
    return _reach("below").say({"": allowed.mirrored()}, plural=True)


def _time_on(degree: str) -> Amount:
    return share(
        f"with {{}} of their time on {degree}",
        f"that never touch {degree}",
        f"that touch {degree}",
        more=f"the more they dwell on {degree}",
        per="from none of the time to all",
    )


def _metre(name: str) -> str:
    if name.endswith(" beats"):
        return f"with {name} to the bar"
    return f"in {name} time"


def _usual_rhythm(span: str) -> Words:
    def say(rhythm: str) -> str:
        late, _, notes = rhythm.rpartition(", ")
        said = notes.replace("-", "\N{EN DASH}") + " after a rest or tie" * bool(late)
        return f"whose usual {span} is {said}"

    return Words(other=say)


MODE: dict[str, Wording] = {
    "metre": Words(_METRES, _metre),
    "metre_kind": Words(each("in {} time", {k: k for k in ("simple", "compound", "additive")})),
    "metre_change": Words(
        {"constant": "that keep one metre", "changing": "that change their metre"}
    ),
    "mode": Words(each("{} *", {m: m if m in ("major", "minor") else m.title() for m in MODES})),
    "scale": Words(
        {
            f"{do} pentatonic": f"with a {do}-pentatonic scale"
            for do in ("do", "re", "mi", "sol", "la")
        }
        | each("with a {} scale", {"hexatonic": "six-note", "diatonic": "diatonic"})
        | {"seven notes, not diatonic": "with a non-diatonic seven-note scale"}
        | each(
            "with a scale of {}",
            {
                own: own
                for own in (
                    "four notes or fewer",
                    "five notes with a semitone",
                    "more than seven notes",
                )
            },
        )
    ),
    "final": Words(
        {"tonic": "that end on the tonic"}
        | each("that end {} above the tonic", {name: f"a {name}" for name in INTERVALS[1:]})
    ),
    "form": Words({LONG_FORM: f"with {LONG_FORM}", "A": "in a single part"}, "in {} form"),
}

PITCH: dict[str, Wording] = {
    "opening_note": _place("that start on {}"),
    "opening_centre": _place("that open around {}"),
    "opening_tessitura": _from_the_final("whose opening is centred {}"),
    "dominant": _place("whose reciting tone is {}"),
    "final_approach": _place("that approach the end from {}"),
    "direction": Words(each("{} *", _CONTOURS)),
    "ambitus": size("that span {}"),
    "lowest_note": Together(_depth),
    "highest_note": _reach("above"),
    "tessitura": _from_the_final("that are centred {}"),
    "share_final": _time_on("the final"),
    **{f"share_{name.replace(' ', '_')}": _time_on(f"the {name}") for name in INTERVALS[1:]},
    **{
        f"share_neutral_{name}": _time_on(f"the neutral {name}")
        for name in ("second", "third", "sixth", "seventh")
    },
    "share_pentatonic": share("with {} of their time on one pentatonic scale"),
    "share_microtones": _time_on("microtones"),
    **{
        f"{name}_cents": Amount(
            f"whose {name} measures {{}} cents", comparing=MEASURED, per="a cent"
        )
        for name in STEPS[:-1]
    },
    "repeated_notes": portion("repeated notes"),
    "steps": portion("steps"),
    "thirds": portion("thirds"),
    "leaps": portion("leaps beyond a third"),
    "semitones": portion("semitone steps"),
    "wide_leaps": portion("leaps beyond a fifth"),
    "broken_chords": portion("broken chords"),
    "falls": share("with {} of their moves going down"),
    "turns": share("with {} of their moves changing direction"),
}

RHYTHM: dict[str, Wording] = {
    "upbeat": Words(
        each(
            "with an upbeat of {}",
            {own: own for own in ("one note", "two notes", "three notes or more")},
        )
        | {
            "none": "without an upbeat",
            "most of a bar": "with an upbeat of most of a bar",
            ("one note", "two notes", "three notes or more", "most of a bar"): "with an upbeat",
        }
    ),
    "ending": Words({own: f"that end {own}" for own in ("on the downbeat", "after the downbeat")}),
    "beat_rhythm": _usual_rhythm("beat"),
    "bar_rhythm": _usual_rhythm("bar"),
    "notes_per_beat": Amount("with {} note(s) a beat", least=0, comparing=MEASURED),
    "even_notes": portion("even pairs of notes"),
    "rhythmic_contrast": Amount("with a rhythmic contrast (nPVI) of {}", least=0, per="a point"),
    "dotted_rhythms": portion("dotted rhythms"),
    "snaps": portion("Scotch snaps"),
    "triplets": portion("triplet notes"),
    "syncopation": portion("syncopated notes"),
}

PHRASES: dict[str, Wording] = {
    "phrase_notes": Amount("with {} note(s) a phrase", least=0, comparing=MEASURED, per="a note"),
    "phrase_bars": counted(
        "whose usual phrase is {} bar(s) long", least=1, per="a bar", comparing=Amount("").comparing
    ),
    "phrase_contour": Words(each("whose usual phrase is {}", _CONTOURS)),
    "first_contour": Words(each("whose first phrase is {}", _CONTOURS)),
    "last_contour": Words(each("whose last phrase is {}", _CONTOURS)),
    "first_cadence": _place("that end their first phrase on {}"),
    "middle_cadence": _place("that end their first half on {}"),
    "penultimate_cadence": _place("that end their last phrase but one on {}"),
    "cadences_on_final": share(
        "with {} of their inner cadences on the final",
        "with no inner cadence on the final",
        "with an inner cadence on the final",
    ),
    "notes_per_syllable": Amount(
        "with {} note(s) to a syllable",
        lambda notes: numbers.number(notes, 3),
        least=1,
        special={(1, 1): "with one note to each syllable", (1, INF): "with some melisma"},
    ),
}
