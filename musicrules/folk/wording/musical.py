"""The words for the musical features."""

from musicrules.folk.musical.form import LONG_FORM
from musicrules.folk.musical.tonic import MODES
from musicrules.folk.musical.words import PLACES, STEPS
from musicrules.folk.wording.kinds import LIMITED, portion, share, size
from musicrules.theory.keys import MAJOR_SCALE
from musicrules.theory.names import INTERVALS, interval
from musicrules.wording import numbers
from musicrules.wording.attributes import (
    AT_MOST,
    INF,
    Amount,
    Signed,
    Tests,
    Together,
    Wording,
    Words,
    counted,
    each,
    on_steps,
)
from musicrules.wording.glossed import Glossed

_CONTOURS = {"arch": "an arch-shaped", "valley": "a valley-shaped"}
_CONTOURS |= {"descending": "a falling", "ascending": "a rising", "level": "a level"}
_METRES = {"free": "in free time", "one beat": "with one beat to the bar"}
_METRES["duple"] = "in duple or common time"
_NEUTRAL = ("second", "third", "sixth", "seventh")


def _place(template: str, final: str = "the final") -> Words:
    """Word a note by its steps from the final, which the template may have named already."""
    named = {place: f"the {place} {final}" for place in PLACES} | {"final": "the final"}
    named |= {place: f"a note {place} {final}" for place in (PLACES[0], PLACES[-1])}
    return Words(each(template, named))


def _height(template: str) -> Together:
    """Word a mean pitch. A range that takes in the final is said by its one limit."""

    def way(side: str) -> Amount:
        return Amount(
            template.format(f"{{}} {side} the final"),
            interval,
            least=0,
            comparing=LIMITED,
            special={(0, INF): template.format(f"{side} the final")},
            from_least=template.format(f"{side} the final by {{}}"),
        )

    def speak(tests: Tests) -> list[str]:
        (allowed,) = tests.values()
        low, high, low_open, high_open = allowed.span
        if not allowed.gaps and -INF < low < 0 and high == INF:
            limit = f"{'less than' if low_open else 'at most'} {interval(-low)}"
            return [template.format(f"above the final or {limit} below it")]
        if not allowed.gaps and low == -INF and 0 <= high < INF and not high_open:
            limit = f"at most {interval(high)} above" if high else "no higher than"
            return [template.format(f"{limit} the final")]
        either_way = Signed.of(way, "above", "below", template.format("at the final"))
        return either_way.say(tests, plural=True)

    return Together(speak)


def _reach(side: str) -> Amount:
    special = {(0, 0): f"that never go {side} the final", (0, INF): f"that go {side} the final"}
    return Amount(f"that reach {{}} {side} the final", interval, least=0, special=special)


def _depth(tests: Tests) -> list[str]:
    """The lowest note is never above the final, so it is said by how far below it is."""
    (allowed,) = tests.values()
    return _reach("below").say({"": allowed.mirrored()}, plural=True)


def _time_on(degree: str) -> Glossed:
    exact = share(
        f"that use {degree} for {{}} of their time",
        f"that never use {degree}",
        f"that use {degree}",
        more=f"the more they dwell on {degree}",
        per="from none of the time to all",
    )
    words = {0.2: f"that dwell on {degree}"}, {0: "", 0.05: f"that seldom use {degree}"}
    return Glossed(exact, "^that use .* for ", *words, None)


def _pentatonic(tests: Tests) -> list[str]:
    """An upper limit is said by the time that is left over."""
    (allowed,) = tests.values()
    low, high, _, high_open = allowed.span
    if low == -INF and 0 < high < 1 and not allowed.gaps:
        limit = f"{'over' if high_open else 'at least'} {numbers.percent(1 - high)}"
        return [f"that are not pentatonic ({limit} of their time is off any such scale)"]
    keeping = share("that keep to one pentatonic scale for {} of their time")
    return keeping.say(tests, plural=True)


def _intonation(step: int) -> Together:
    """Name a degree's quality where all the sizes that are left have it."""
    name, natural = STEPS[step - 1], 100 * MAJOR_SCALE[step]
    minor = natural - 100
    qualities = {
        (-INF, minor - 1): f"a narrow minor {name}",
        (-INF, minor + 25): f"a minor {name}",
        (natural + 1, INF): f"a wide major {name}",
        (natural - 25, INF): f"a major {name}",
        (minor + 1, natural - 1): f"a {name} between minor and major",
        (minor + 1, INF): f"a {name} wider than minor",
        (-INF, natural - 1): f"a {name} narrower than major",
    }
    if name not in _NEUTRAL:
        qualities = {
            (-INF, natural - 1): f"a narrow {name}",
            (-INF, natural): f"a perfect or narrow {name}",
            (natural + 75, INF): f"a raised {name}",
            (natural + 1, INF): f"a wide {name}",
            (natural, INF): f"a perfect or wide {name}",
        }
    lead = f"whose usual {name} measures "
    exact = Amount(lead + "{} cents", comparing=LIMITED)

    def speak(tests: Tests) -> list[str]:
        (allowed,) = tests.values()
        said, (low, high, _, _) = exact.say(tests, plural=True), on_steps(allowed.span, 1)
        fitting = [words for (a, b), words in qualities.items() if a <= low <= high <= b]
        if len(said) != 1 or allowed.gaps or not fitting:
            return said
        return [f"with {fitting[0]} (usually {said[0].removeprefix(lead)})"]

    return Together(speak)


def _metre(name: str) -> str:
    if name.endswith(" beats"):
        return f"with {name} to the bar"
    return f"in {name} time"


def _usual_rhythm(span: str) -> Words:
    def say(rhythm: str) -> str:
        late, _, notes = rhythm.rpartition(", ")
        said = notes.replace("-", "\N{EN DASH}") + " after a rest or tie" * bool(late)
        return f"whose commonest rhythm in a {span} is {said}"

    return Words(other=say)


MODE: dict[str, Wording] = {
    "metre": Words(_METRES, _metre),
    "metre_kind": Words(
        each("in {} time", "simple compound") | {"additive": "in additive time (such as 7/8)"}
    ),
    "metre_change": Words(
        {"constant": "that keep one metre", "changing": "that change their metre"}
    ),
    "mode": Words(
        each("in the {} mode", {m: m if m in ("major", "minor") else m.title() for m in MODES})
    ),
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
    "opening_centre": _place("that open by dwelling on {}"),
    "opening_tessitura": _height("whose opening averages {}"),
    "dominant": _place("whose chief note besides the final is {}", "it"),
    "final_approach": _place("that reach their last note from {}", "it"),
    "direction": Words(each("with {} overall contour", _CONTOURS)),
    "ambitus": size("that span {}"),
    "lowest_note": Together(_depth),
    "highest_note": _reach("above"),
    "tessitura": _height("that lie on average {}"),
    "share_final": _time_on("the final"),
    **{
        f"share_{name.replace(' ', '_')}": _time_on(f"the {name} above the final")
        for name in (*INTERVALS[1:], *(f"neutral {name}" for name in _NEUTRAL))
    },
    "share_pentatonic": Together(_pentatonic),
    "share_microtones": _time_on("microtones"),
    **{f"{name}_cents": _intonation(step) for step, name in enumerate(STEPS[:-1], 1)},
    "repeated_notes": portion("repeated notes"),
    "steps": portion("steps"),
    "thirds": portion("skips of a third"),
    "leaps": portion("leaps beyond a third"),
    "semitones": portion("semitone steps"),
    "wide_leaps": portion("leaps beyond a fifth"),
    "broken_chords": portion("broken chords", "pairs of moves"),
    "falls": portion("downward moves", "all moves"),
    "turns": portion("changes of direction", "pairs of moves"),
}

RHYTHM: dict[str, Wording] = {
    "upbeat": Words(
        each(
            "with an upbeat of {}",
            {own: own for own in ("one note", "two notes", "three notes or more")},
        )
        | {
            "none": "with no upbeat",
            "most of a bar": "with an upbeat of most of a bar",
            ("one note", "two notes", "three notes or more", "most of a bar"): "with an upbeat",
        }
    ),
    "ending": Words({own: f"that end {own}" for own in ("on the downbeat", "after the downbeat")}),
    "beat_rhythm": _usual_rhythm("beat"),
    "bar_rhythm": _usual_rhythm("bar"),
    "notes_per_beat": Amount(
        "that average {} note(s) a beat", numbers.count, least=0, comparing=LIMITED
    ),
    "even_notes": portion("even notes", "note pairs"),
    "rhythmic_contrast": Glossed(
        Amount(
            "whose successive note lengths differ by {} on average",
            lambda points: numbers.percent(points / 100),
            least=0,
            comparing=LIMITED,
            per="a point",
        ),
        "^whose ",
        {50: "with an uneven rhythm"},
        {20: "with an even rhythm"},
        None,
    ),
    "dotted_rhythms": portion("dotted rhythms", "note pairs"),
    "snaps": portion("Scotch snaps", "note pairs"),
    "triplets": portion("triplets", "notes"),
    "syncopation": portion("syncopations", "notes"),
}

PHRASES: dict[str, Wording] = {
    "phrase_notes": Amount(
        "that average {} note(s) a phrase", numbers.count, least=0, comparing=LIMITED, per="a note"
    ),
    "phrase_bars": counted(
        "whose usual phrase is {} bar(s) long", least=1, per="a bar", comparing=AT_MOST
    ),
    "phrase_contour": Words(
        {key: f"whose usual phrase is {said.split()[1]}" for key, said in _CONTOURS.items()}
    ),
    "first_contour": Words(each("with {} first phrase", _CONTOURS)),
    "last_contour": Words(each("with {} last phrase", _CONTOURS)),
    "first_cadence": _place("that end their first phrase on {}"),
    "middle_cadence": _place("that end their first half on {}"),
    "penultimate_cadence": _place("that end their last phrase but one on {}"),
    "cadences_on_final": share(
        "with {} of their inner cadences on the final",
        "with no inner cadence on the final",
        "with an inner cadence on the final",
    ),
    "notes_per_syllable": Amount(
        "that average {} note(s) to a syllable",
        lambda notes: numbers.number(notes, 3),
        least=1,
        special={(1, 1): "with one note to each syllable", (1, INF): "with some melisma"},
    ),
}
