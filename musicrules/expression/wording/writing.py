"""The words for what the composer wrote around a note: marks and form."""

from collections.abc import Mapping

from musicrules.wording import numbers
from musicrules.wording.attributes import (
    INF,
    Amount,
    Comparing,
    Signed,
    Wording,
    Words,
    counted,
    each,
)

_LEVELS = ("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff")
_LEVEL_WORDS = {"pp": "pianissimo", "p": "piano", "mp": "mezzo piano", "mf": "mezzo forte"}
_LEVEL_WORDS |= {"f": "forte", "ff": "fortissimo"}
ORNAMENTS = {"trill": "a trill or turn", "grace-note": "a grace note", "arpeggio": "an arpeggio"}
_MARKS = {"staccato": "a staccato mark", "tenuto": "a tenuto mark", "fermata": "a fermata"}
CADENCES = {"half": "a half", "imperfect": "an imperfect", "perfect": "a perfect"}
UP_TO_EIGHT = {"most": 8, "capped": True}


def one_or_none(template: str, things: Mapping[str, str], any_one: str, none: str = "") -> Words:
    """Word an attribute whose value is ``none`` or one of some things."""
    lacking = none or template.format(any_one).replace("with", "without", 1)
    return Words(
        each(template, things) | {"none": lacking, tuple(things): template.format(any_one)}
    )


def cadences(place: str, none: str) -> Words:
    kinds = {value: f"{kind} cadence" for value, kind in CADENCES.items()}
    return one_or_none(f"{place} {{}}", kinds, "a cadence", none)


def tenths(template: str) -> dict[tuple[float, float], str]:
    """Word the first and last tenths. They are rounded, so "at most 0.2" is the first quarter."""
    parts, said = {25: "quarter", 75: "three quarters"}, {}
    for count in range(1, 9):
        size = parts.get(10 * count + 5, f"{10 * count + 5}%")
        said[0.0, count / 10] = template.format(f"first {size}")
        said[(10 - count) / 10, 1.0] = template.format(f"last {size}")
    return said


def progress(whole: str) -> Amount:
    special = tenths(f"in the {{}} of a {whole}") | {
        (0, 0): f"at the very start of a {whole}",
        (1, 1): f"at the very end of a {whole}",
        (0.1, 1): f"past the very start of a {whole}",
        (0, 0.9): f"short of the very end of a {whole}",
    }
    return Amount(
        f"that is about {{}} of the way through its {whole}",
        numbers.percent,
        step=0.1,
        least=0,
        most=1,
        special=special,
        more=f"the later it comes in its {whole}",
        per=f"over the whole {whole}",
        over=(0, 1, f"over a whole {whole}"),
    )


def _level(level: float) -> str:
    mark = _LEVELS[int(level) - 1]
    return _LEVEL_WORDS.get(mark, mark)


def dynamic_level(template: str) -> Amount:
    limits = Comparing("{} or softer", "softer than {}", "{} or louder", "louder than {}")
    more = "the louder it is marked"
    return Amount(
        template,
        _level,
        step=1,
        least=1,
        most=len(_LEVELS),
        comparing=limits,
        more=more,
        per="for each step such as p to mp",
    )


def _grace_shift(shift: str, sign: int) -> Amount:
    """Ten steps make a doubling."""
    return Amount(
        f"{shift} (an estimated {{}})",
        lambda steps: f"{abs(2 ** (sign * steps / 10) - 1):.0%}",
        step=1,
        least=1,
        most=10,
        capped=True,
        special={(1, 10): shift},
        comparing=Comparing("{} or less", "", "{} or more", ""),
        more="the more time it gains from grace notes beside it",
        per="for each 7% gained",
        over=(0, 3, "at four notes a second"),
    )


def _near_rest(template: str, end: str, side: str, none: str, more: str) -> Amount:
    """Word the number of notes to the rest on one side."""
    notes = {n: f"the {end} {numbers.count(n)} notes {side} a rest" for n in range(2, 9)}
    special = {(0, 0): f"{side} a rest", (1, 8): none}
    special |= {(0, n - 1): f"each of {said}" for n, said in notes.items()}
    special |= {(n, 8): f"that is not among {said}" for n, said in notes.items()}
    return counted(template, **UP_TO_EIGHT, special=special, more=more, per="a note")


def _slur(template: str) -> Words:
    places: dict[str | tuple[str, ...], str] = {
        "first": "starts a slur",
        "inside": "is inside a slur",
        "last": "ends a slur",
        "outside": "is not under a slur",
        ("first", "inside", "last"): "is under a slur",
        ("first", "inside"): "is slurred to the next",
        ("last", "outside"): "is not slurred to the next",
        ("inside", "last"): "is slurred from the one before",
        ("first", "outside"): "is not slurred from the one before",
    }
    return Words({key: template.format(said) for key, said in places.items()})


def company(template: str, alone: str, some: str, more: str) -> Amount:
    return counted(template, special={(0, 0): alone, (1, INF): some}, more=more, per="a note")


MARKS: dict[str, Wording] = {
    "slur_position": _slur("that {}"),
    "prev_slur_position": _slur("when the previous note {}"),
    "next_slur_position": _slur("when the next note {}"),
    "slur_length": counted(
        "under a slur of {} note(s)",
        **UP_TO_EIGHT,
        special={
            (0, 0): "that is not under a slur",
            (0, 1): "that is not under a slur",
            (1, 8): "under a slur",
            (2, 8): "under a slur",
            (1, 2): "under a two-note slur",
        },
        from_least="that is unslurred or under a slur of {} notes",
        more="the longer its slur",
        per="a note",
    ),
    "slur_remaining": counted(
        "with {} note(s) still to come under its slur",
        **UP_TO_EIGHT,
        special={(0, 0): "that is not slurred to the next", (1, 8): "that is slurred to the next"},
        from_least="with {} note(s) still to come under a slur",
        more="the further it is from the end of its slur",
        per="a note",
    ),
    "articulation_mark": one_or_none("with {}", _MARKS, "a staccato, tenuto or fermata"),
    "next_articulation_mark": one_or_none(
        "before a note with {}", _MARKS, "a staccato, tenuto or fermata"
    ),
    "link_next": Words(
        {
            "rest": "before a rest",
            "detached": "a staccato or repeated note with no rest after it",
            "slurred": "that is slurred to a different pitch",
            "unmarked": "that leads to a new pitch without slur, staccato or rest",
            ("detached", "slurred", "unmarked"): "that is not followed by a rest",
            (
                "rest",
                "detached",
                "slurred",
            ): "that is slurred on, staccato, repeated or before a rest",
            ("rest", "detached", "unmarked"): "that is not slurred to a different pitch",
            (
                "rest",
                "slurred",
                "unmarked",
            ): "that is before a rest or neither staccato nor repeated",
            ("rest", "detached"): "that is staccato, repeated or followed by a rest",
        }
    ),
    "link_prev": Words(
        {
            "rest": "after a rest",
            "detached": "that comes straight after a staccato note or its own pitch",
            "slurred": "that is slurred from a different pitch",
            "unmarked": "that is reached without slur, staccato, repetition or rest",
            ("detached", "slurred", "unmarked"): "that is not preceded by a rest",
            ("rest", "detached", "slurred"): "after a slurred note, staccato, repetition or rest",
            ("rest", "detached"): "after a staccato, a repetition or a rest",
        }
    ),
    "dynamic_level": dynamic_level("in passages marked {}"),
    "dynamic_change": Words(
        each("that is marked {} than the one before", "softer louder")
        | {
            "equal": "that is marked as loud as the one before",
            ("softer", "louder"): "at a change of dynamic marking",
        }
    ),
    "next_dynamic_change": Words(
        each("before a {} marking", "softer louder")
        | {"equal": "when the next note is marked equally loud"}
    ),
    "stress_mark": Words(
        {"present": "with a sforzando or accent", "absent": "without a sforzando or accent"}
    ),
    "accent_mark": Words({"present": "with an accent", "absent": "without an accent"}),
    "hairpin": Words(
        each("in a written {}", "diminuendo crescendo")
        | {"none": "outside any written crescendo or diminuendo"}
    ),
    "tempo_mark": Words(
        each("in a written {}", {"slower": "ritardando", "faster": "accelerando"})
        | {"none": "outside any written ritardando or accelerando"}
    ),
    "pedal_mark": Words(
        {
            "new": "at a pedal mark",
            "held": "under a written pedal that is held on",
            "none": "outside any written pedal",
            ("new", "held"): "under a written pedal",
        }
    ),
    "ornament": one_or_none("with {}", ORNAMENTS, "an ornament"),
    "prev_ornament": one_or_none(
        "after a note with {}", ORNAMENTS, "an ornament", "unless the previous note has an ornament"
    ),
    "next_ornament": one_or_none(
        "before a note with {}", ORNAMENTS, "an ornament", "unless the next note has an ornament"
    ),
    "grace_position": Words(
        {
            "after-grace-notes": "with grace notes",
            "beside-a-graced-note": "that stands next to a note with grace notes",
            "none": "away from any grace notes",
            (
                "after-grace-notes",
                "beside-a-graced-note",
            ): "that has grace notes or stands next to one that does",
            ("after-grace-notes", "none"): "that has grace notes itself or no neighbour with any",
            ("beside-a-graced-note", "none"): "without grace notes",
        }
    ),
    "grace_notes": company(
        "with {} grace note(s)",
        "without grace notes",
        "with grace notes",
        "the more grace notes it has",
    ),
    "grace_shift": Signed(
        _grace_shift("that gains time from grace notes beside it", 1),
        _grace_shift("that loses time to its grace notes", -1),
        "that neither gains nor loses time through grace notes",
    ),
    "grace_group": counted(
        "that is in or follows a group of {} grace note(s)",
        **UP_TO_EIGHT,
        special={
            (0, 0): "that neither is nor follows a grace note",
            (1, 8): "that is or follows a grace note",
        },
        from_least="that goes with {} grace note(s)",
        more="the larger its group of grace notes",
        per="a note",
    ),
    "note_kind": Words(
        {"grace": "a grace note", "after-grace": "after a grace note", "plain": "unornamented *"}
        | each("with a {}", "trill turn mordent tremolo")
        | {
            "arpeggio": "with an arpeggio",
            (
                "grace",
                "after-grace",
                "trill",
                "turn",
                "mordent",
                "tremolo",
                "arpeggio",
            ): "that is or has an ornament",
        }
    ),
}

FORM: dict[str, Wording] = {
    "repetition": Words({"first": "on its first playing", "repeat": "in a repeat"}),
    "cadence": cadences("at", "that is not at a cadence"),
    "beats_to_cadence": counted(
        "that is {} beat(s) before the next cadence",
        **UP_TO_EIGHT,
        special={(0, 0): "at a cadence", (1, 8): "that is not at a cadence"},
        more="the further it is from the next cadence",
        per="a beat",
    ),
    "phrase_position": Words(
        each("the {} note of a phrase", "first last")
        | {
            "inside": "inside a phrase",
            "alone": "that is a phrase by itself",
            ("first", "alone"): "that starts a phrase",
            ("last", "alone"): "that ends a phrase",
            ("inside", "last"): "that does not start a phrase",
            ("first", "inside"): "that does not end a phrase",
            ("first", "last", "alone"): "that starts or ends a phrase",
        }
    ),
    "phrase_progress": progress("phrase"),
    "section_progress": progress("section"),
    "notes_since_rest": _near_rest(
        *("with {} note(s) between it and the last rest", "first", "after"),
        *("that is not preceded by a rest", "the further it is from the last rest"),
    ),
    "notes_to_rest": _near_rest(
        *("with {} note(s) between it and the next rest", "last", "before"),
        *("that is not followed by a rest", "the further it is from the next rest"),
    ),
}
GLOSSES = {"trill or turn": "Mordents and tremolos count as trills."}
IDIOMS = {
    ("tempo_ratio", "grace_shift"): "Grace notes take time from their main note and lengthen its "
    "neighbours."
}
