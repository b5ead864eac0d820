"""The words for a note's length and its place in the metre."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from musicrules.expression.attributes.paper import LENGTHS
from musicrules.theory.metre import BEAT, DIVISION, DOWNBEAT, HALF_BAR, SUBDIVISION
from musicrules.theory.names import note_value
from musicrules.wording import numbers
from musicrules.wording.allowed import Allowed, Span, UnsayableError
from musicrules.wording.attributes import (
    INF,
    OR_MORE,
    Amount,
    Comparing,
    Signed,
    Slope,
    Tests,
    Together,
    Wording,
    Words,
    counted,
    each,
)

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
    "no longer than {}", "shorter than {}", "at least as long as {}", "longer than {}"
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
        per="per multiple of the other note's length",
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


_POSITIONS = {
    DOWNBEAT: "on the downbeat",
    HALF_BAR: "on the middle beat of the bar",
    BEAT: "on a weak beat",
    DIVISION: "on a main division of the beat",
    SUBDIVISION: "on a small subdivision",
}
_POSITION_GROUPS = {
    (SUBDIVISION, DIVISION): "off the beat",
    (BEAT, HALF_BAR, DOWNBEAT): "on the beat",
    (HALF_BAR, DOWNBEAT): "on a strong beat",
    (BEAT, HALF_BAR): "on a beat other than the first",
    (SUBDIVISION, DIVISION, BEAT): "away from the strong beats",
    (SUBDIVISION, DIVISION, BEAT, HALF_BAR): "away from the downbeat",
    (DIVISION, BEAT, HALF_BAR, DOWNBEAT): "on a beat or a main division of it",
    (DIVISION, BEAT): "on a weak beat or a main division of a beat",
}


def _strengths(template: str) -> Words:
    groups = {tuple(map(str, levels)): said for levels, said in _POSITION_GROUPS.items()}
    levels = {str(level): said for level, said in _POSITIONS.items()}
    return Words(each(template, levels) | each(template, groups))


def _strength(name: str, template: str) -> Callable[[Tests], list[str]]:
    def speak(tests: Tests) -> list[str]:
        places = tests.get("metr_position", Allowed())
        named = {DOWNBEAT: "downbeat", HALF_BAR: "on-beat", BEAT: "on-beat"}
        levels = tests.get(name, Allowed()).among(_POSITIONS)
        kept = [str(level) for level in levels if places.admits(named.get(level, "off-beat"))]
        return _strengths(template).say_values(kept, plural=False)

    return speak


def _strength_of(name: str, template: str, more: str) -> Together:
    return Together(_strength(name, template), {name: Slope(more, "per metrical level")})


def _gain(template: str, more: str) -> Signed:
    up, down = (
        counted(
            template.format(f"{{}} level(s) {side} in the metre"),
            **{"least": 1, "most": 4, "more": more, "per": "per metrical level"},
            special={(1, 4): template.format(f"{side} in the metre")},
        )
        for side in ("stronger", "weaker")
    )
    return Signed(up, down, template.format("as strong in the metre").replace(" than ", " as "))


def _against(side: str) -> Words:
    return Words(each(f"{side} a metrically {{}} note", "weaker equal stronger"))


def _moment(beat: float) -> str:
    """Name a place in the bar, which is 1 on the downbeat."""
    near, hedge = numbers.simple_fraction(beat % 1)
    whole, rest = divmod(int(beat) + (Fraction(0) if near is None else near), 1)
    name = f"the {numbers.ordinal(whole)} beat"
    if not rest:
        return hedge + name
    way = "halfway" if rest.denominator == 2 else f"{numbers.part(rest)} of the way"
    return f"{hedge}{way} through {name}"


_BEAT_IN_BAR = Amount(
    "that is {}",
    _moment,
    fractional=True,
    least=1,
    special={(n, n): f"on {_moment(n)}" for n in range(1, 13)},
    exactly="just {}",
    comparing=Comparing(
        "no later than {}", "earlier than {}", "no earlier than {}", "later than {}"
    ),
    more="the later it comes in the bar",
    per="a beat",
)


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


def _speed(template: str, more: str) -> Amount:
    return counted(template, comparing=OR_MORE, more=more, per="per note a second")


def _spacing(template: str, more: str) -> Amount:
    sides = ("longer than", "as long as", "shorter than", "no longer than")
    return _ratio(template.format("{} as long as"), [*map(template.format, sides)], more)


_LENGTHS = Together(
    _lengths,
    {
        "prev_duration_ratio": Slope(
            "the longer the previous note is by comparison",
            "per multiple of the other note's length",
        ),
        "next_duration_ratio": Slope(
            "the longer the next note is by comparison",
            "per multiple of the other note's length",
        ),
    },
)
_OWN_LENGTH = Together(_own_length, {"duration_beats": Slope("the longer it is", "a beat")})
_STRENGTH = _strength_of("metr_strength", "{}", "the stronger its place in the bar")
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
        more="the longer it is",
        per="a quarter note",
    ),
    **dict.fromkeys(("duration_beats", "abstract_duration"), _OWN_LENGTH),
    "relative_duration": _spacing(
        "that is {} those around it", "the longer it is against those around it"
    ),
    "notes_per_second": _speed("at a nominal {} note(s) a second", "the quicker it is"),
    "prev_notes_per_second": _speed(
        "after a note at a nominal {} a second", "the quicker the previous note"
    ),
    "next_notes_per_second": _speed(
        "before a note at a nominal {} a second", "the quicker the next note"
    ),
    **dict.fromkeys(
        ("abstract_duration_context", "prev_duration_ratio", "next_duration_ratio"), _LENGTHS
    ),
    **dict.fromkeys(("abstract_prev_duration", "abstract_next_duration"), _LENGTHS),
    "prev_duration_context": Words(
        {key: f"when the previous note stands {said}" for key, said in _PAIRS.phrases.items()}
    ),
    "span_ratio": _spacing(
        "that is {} the one before (counting rests)", "the longer it is against the one before"
    ),
    "next_span_ratio": _spacing(
        "when the next note is {} this one (counting rests)",
        "the longer the next note is by comparison",
    ),
    "prev_span_ratio": _spacing(
        "when the previous note is {} the one before that (counting rests)",
        "the more the previous note outlasts the one before",
    ),
    "run_position": Words(
        each("the {} note of an even run", "first last")
        | {
            "inside": "inside an even run",
            "alone": "outside any even run",
            ("first", "inside", "last"): "within an even run",
            ("first", "inside"): "that has an equal note straight after it",
            ("inside", "last"): "that follows straight on an equal note",
        }
    ),
    "run_elapsed": counted(
        "after {} note(s) of its own length",
        more="the further it is into an even run",
        **_RUN,
        special={
            (0, 0): "that does not follow straight on an equal note",
            (1, 8): "that follows straight on an equal note",
        },
    ),
    "run_remaining": counted(
        "before {} more note(s) of its own length",
        more="the more equal notes follow it",
        **_RUN,
        special={
            (0, 0): "that does not lead straight to an equal note",
            (1, 8): "that leads straight to an equal note",
        },
    ),
    "rest_before": _rest("after", "the longer the rest before it"),
    "rest_after": _rest("before", "the longer the rest after it"),
}

METRE: dict[str, Wording] = {
    "global_tempo": Words(each("in a {} section", "slow fast")),
    "time_signature": Words({"free": "in free time"}, "in {} time"),
    "syncopation": Words({"syncopated": "syncopated *", "regular": "that is not syncopated"}),
    **dict.fromkeys(("metr_strength", "metr_position"), _STRENGTH),
    "beat_in_bar": _BEAT_IN_BAR,
    "beat_phase": Amount(
        "that is {} past the beat",
        beats,
        fractional=True,
        least=0,
        special={(0, 0): "on the beat", (0, INF): "off the beat"},
        more="the later it comes within the beat",
        per="over the whole beat",
    ),
    "abstract_prev_strength": _against("after"),
    "abstract_next_strength": _against("before"),
    "strength_gain": _gain(
        "that is {} than the one before", "the stronger its place against the previous note's"
    ),
    "next_strength_gain": _gain(
        "when the next note is {}", "the stronger the next note's place in the bar"
    ),
    "prev_metr_strength": _strength_of(
        "prev_metr_strength", "after a note {}", "the stronger the previous note's place in the bar"
    ),
    "next_metr_strength": _strength_of(
        "next_metr_strength", "before a note {}", "the stronger the next note's place in the bar"
    ),
}
