"""The words for a note's length and the rhythm around it."""

from collections.abc import Sequence

from musicrules.expression.attributes.paper import LENGTHS
from musicrules.theory.names import note_value
from musicrules.wording import numbers
from musicrules.wording.allowed import Allowed, Span, UnsayableError
from musicrules.wording.attributes import (
    INF,
    Amount,
    Comparing,
    Slope,
    Tests,
    Together,
    Wording,
    Words,
    counted,
    each,
)
from musicrules.wording.glossed import Glossed

_AGAINST_ONE = {
    ("shorter",): [("<", 1)],
    ("equal",): [("=", 1)],
    ("longer",): [(">", 1)],
    ("shorter", "equal"): [("<=", 1)],
    ("equal", "longer"): [(">=", 1)],
    ("shorter", "longer"): [("!=", 1)],
    LENGTHS: [],
}
_LONGER = Comparing(
    *("no longer than {}", "shorter than {}", "at least as long as {}", "longer than {}"),
    between="{} to {} in length",
)
_SPEEDS = Comparing("at most {}", "", "{} or more", "")
_PER_NOTE = "for each further note a second"
_BY_RATIO = Slope(
    per="for each further length of the other note",
    over=(1, 2, "from equal length to twice as long"),
    doubled="the ratio",
)
_OF_BEATS = Comparing("{} or less", "less than {}", "{} or more", "more than {}")


def beats(length: float) -> str:
    return numbers.fraction(length, "beat")


def _as_ratio(numeric: Allowed | None, kinds: list[str]) -> Allowed:
    """Add to the tests of a ratio what "shorter", "equal" and "longer" say of it."""
    if not kinds:
        raise UnsayableError
    return Allowed([*(numeric or ()), *_AGAINST_ONE[tuple(k for k in LENGTHS if k in kinds)]])


def _ratio(template: str, sides: Sequence[str], more: str = "") -> Amount:
    """``sides`` are the phrases for longer, equal, shorter and no longer."""
    longer, equal, shorter, no_longer = sides
    special = {(1, INF): longer, (1, 1): equal, (0, 1): no_longer}
    return Amount(
        template,
        numbers.times,
        fractional=True,
        least=0,
        special=special,
        below={1: shorter},
        more=more,
        per=_BY_RATIO.per,
        over=_BY_RATIO.over,
        doubled=_BY_RATIO.doubled,
    )


def _neighbour(side: str, ratio: Allowed) -> list[str]:
    if ratio == (("!=", 1),):
        return [f"{side} a note of another length"]
    if ratio.span == Span(1) and not ratio.gaps:
        return [f"{side} an equal or longer note"]
    notes = (
        "a longer note",
        "a note of equal length",
        "a shorter note",
        "an equal or shorter note",
    )
    words = _ratio(f"{side} a note {{}} as long", [f"{side} {note}" for note in notes])
    return words.say({side: ratio}, plural=False)


def _pair(before: str, after: str) -> str:
    said = {
        "equal-equal": "between two notes of its own length",
        "longer-longer": "between two longer notes",
        "shorter-shorter": "between two shorter notes",
    }
    article = {"equal": "an equal", "longer": "a longer", "shorter": "a shorter"}
    return said.get(f"{before}-{after}", f"between {article[before]} and {article[after]} note")


_PAIRS = Words(
    {f"{before}-{after}": _pair(before, after) for before in LENGTHS for after in LENGTHS}
)


def _lengths(tests: Tests) -> list[str]:
    """Say together the neighbours' lengths as numbers, as words and as a pair of words."""
    ratios = [tests.get(f"{side}_duration_ratio") for side in ("prev", "next")]
    kinds = [
        tests.get(f"abstract_{s}_duration", Allowed()).among(LENGTHS) for s in ("prev", "next")
    ]
    context, said = tests.get("abstract_duration_context", Allowed()).among(_PAIRS.values), []
    pairs = [(a, b) for a in kinds[0] for b in kinds[1] if f"{a}-{b}" in context]
    narrowed = [list({pair[at] for pair in pairs}) for at in (0, 1)]
    if len(pairs) == len(narrowed[0]) * len(narrowed[1]):
        kinds = narrowed
    else:
        said = _PAIRS.say_values(context, plural=False)
    if (
        len(pairs) == 1
        and not any(ratios)
        and pairs[0] not in (("equal", "longer"), ("equal", "shorter"))
    ):
        return [_pair(*pairs[0])]
    for side, ratio, own in zip(("after", "before"), ratios, kinds, strict=True):
        said += _neighbour(side, _as_ratio(ratio, own))
    second = {"after a note of equal length": "the second of two equal notes"}
    return [second.get(own, own) for own in said]


def _own_length(tests: Tests) -> list[str]:
    kinds = tests.get("abstract_duration", Allowed()).among(LENGTHS)
    length = Amount("that lasts {}", beats, fractional=True, least=0, comparing=_OF_BEATS)
    return length.say({"": _as_ratio(tests.get("duration_beats"), kinds)}, plural=False)


def _rest(side: str, more: str) -> Amount:
    none = {"after": "that is not preceded by a rest", "before": "that is not followed by a rest"}[
        side
    ]
    special = {(0, 0): none, (0, INF): f"{side} a rest"}
    at_most = {
        "after": "when any rest before it lasts {}",
        "before": "when any rest after it lasts {}",
    }
    return Amount(
        f"{side} a rest of {{}}",
        beats,
        fractional=True,
        least=0,
        special=special,
        from_least=at_most[side],
        more=more,
        per="a beat",
    )


def _speed(template: str, side: str, more: str) -> Glossed:
    """``side`` is "after" or "before" for a neighbour, and empty for the note itself."""

    def note(speed: str) -> str:
        if speed.startswith("not "):
            return f"{side} a note that is {speed}" if side else f"that is {speed}"
        return f"{side} a {speed} note" if side else f"{speed} *"

    none = {(0, 0): template.format("less than one").replace("(s)", "")}
    exact = counted(template, comparing=_SPEEDS, special=none, more=more, per=_PER_NOTE)
    fast = {1: "not very slow", 3: "not slow", 4: "fairly fast", 6: "fast", 12: "very fast"}
    slow = {0: "very slow", 2: "slow", 3: "fairly slow", 7: "not fast", INF: "not very fast"}
    from_on, up_to = ({at: note(speed) for at, speed in own.items()} for own in (fast, slow))
    return Glossed(exact, ".* moves at ", from_on, up_to)


def _spacing(template: str, more: str) -> Amount:
    sides = ("longer than", "as long as", "shorter than", "no longer than")
    return _ratio(template.format("{} as long as"), [*map(template.format, sides)], more)


_LENGTHS = Together(
    _lengths,
    {
        f"{side}_duration_ratio": _BY_RATIO._replace(
            more=f"the longer the {name} note is by comparison"
        )
        for side, name in (("prev", "previous"), ("next", "next"))
    },
)
_OWN_LENGTH = Together(
    _own_length,
    {"duration_beats": Slope("the longer it is written", "a beat", doubled="its length")},
)
_RUN = {"most": 8, "capped": True, "per": "a note"}

LENGTH: dict[str, Wording] = {
    "note_value": Words(
        {
            "plain": "that is neither dotted, tied nor in a tuplet",
            "dotted": "dotted *",
            "tied": "tied *",
            "tuplet": "that is in a tuplet",
            ("dotted", "tied", "tuplet"): "that is dotted, tied or in a tuplet",
            ("plain", "tied", "tuplet"): "undotted *",
        }
    ),
    "duration_quarter": Amount(
        "that is {}",
        note_value,
        fractional=True,
        least=0,
        comparing=_LONGER,
        exactly="as long as {}",
        more="the longer it is written",
        per="a quarter note",
        doubled="its length",
    ),
    **dict.fromkeys(("duration_beats", "abstract_duration"), _OWN_LENGTH),
    "relative_duration": _spacing(
        "that is {} those around it", "the longer it is compared with those around it"
    ),
    "notes_per_second": _speed("that moves at {} note(s) a second", "", "the quicker it is"),
    "prev_notes_per_second": _speed(
        "after a note that moves at {} a second", "after", "the quicker the previous note"
    ),
    "next_notes_per_second": _speed(
        "before a note that moves at {} a second", "before", "the quicker the next note"
    ),
    **dict.fromkeys(
        ("abstract_duration_context", "prev_duration_ratio", "next_duration_ratio"), _LENGTHS
    ),
    **dict.fromkeys(("abstract_prev_duration", "abstract_next_duration"), _LENGTHS),
    "prev_duration_context": Words(
        {key: f"when the previous note stands {said}" for key, said in _PAIRS.phrases.items()}
    ),
    "span_ratio": _spacing(
        "that is {} the one before (counting rests)",
        "the longer it is compared with the one before",
    ),
    "next_span_ratio": _spacing(
        "when the next note is {} this one (counting rests)",
        "the longer the next note is by comparison",
    ),
    "prev_span_ratio": _spacing(
        "when the previous note is {} its own predecessor (counting rests)",
        "the longer the previous note is compared with its own predecessor",
    ),
    "run_position": Words(
        each("the {} note of a run of equal notes", "first last")
        | {
            "inside": "inside a run of equal notes",
            "alone": "outside any run of equal notes",
            ("first", "inside", "last"): "within a run of equal notes",
            ("first", "inside"): "that leads straight to an equal note",
            ("inside", "last"): "that comes straight after an equal note",
        }
    ),
    "run_elapsed": counted(
        "after {} note(s) of its own length",
        more="the further it is into a run of equal notes",
        **_RUN,
        special={
            (0, 0): "that does not come straight after an equal note",
            (1, 8): "that comes straight after an equal note",
        },
    ),
    "run_remaining": counted(
        "before {} note(s) of its own length",
        more="the more equal notes follow",
        **_RUN,
        special={
            (0, 0): "that does not lead straight to an equal note",
            (1, 8): "that leads straight to an equal note",
        },
    ),
    "rest_before": _rest("after", "the longer the preceding rest"),
    "rest_after": _rest("before", "the longer the following rest"),
}
GLOSSES = dict.fromkeys(
    ("notes_per_second", "prev_notes_per_second", "next_notes_per_second"),
    "Notes a second are reckoned from the score's tempo marking, not from the playing.",
)
