"""The words for a note's place in the metre."""

from collections.abc import Callable
from fractions import Fraction

from musicrules.expression.wording.rhythm import beats
from musicrules.theory.metre import BEAT, DIVISION, DOWNBEAT, HALF_BAR, SUBDIVISION
from musicrules.wording import numbers
from musicrules.wording.allowed import Allowed
from musicrules.wording.attributes import (
    INF,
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

_A_LEVEL = "for each step up in metrical weight"
_LEVELS = (
    "The five steps of metrical weight: a fine subdivision, the main division of a beat, a weak "
    "beat, the middle beat of the bar, the downbeat."
)
_POSITIONS = {
    DOWNBEAT: "on the downbeat",
    HALF_BAR: "on the middle beat of the bar",
    BEAT: "on a weak beat",
    DIVISION: "on the main division of a beat",
    SUBDIVISION: "on a fine subdivision of the beat",
}
_POSITION_GROUPS = {
    (SUBDIVISION, DIVISION): "off the beat",
    (BEAT, HALF_BAR, DOWNBEAT): "on the beat",
    (HALF_BAR, DOWNBEAT): "on a strong beat",
    (BEAT, HALF_BAR): "on a beat other than the first",
    (SUBDIVISION, DIVISION, BEAT): "off the strong beats",
    (SUBDIVISION, DIVISION, BEAT, HALF_BAR): "off the downbeat",
    (DIVISION, BEAT, HALF_BAR, DOWNBEAT): "on a beat or its main division",
    (SUBDIVISION, DIVISION, DOWNBEAT): "on the downbeat or off the beat",
    (DIVISION, BEAT): "on a weak beat or a beat's main division",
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
    over = SUBDIVISION, DOWNBEAT, "from weakest place to downbeat"
    return Together(_strength(name, template), {name: Slope(more, _A_LEVEL, over)})


def _gain(template: str, more: str) -> Signed:
    up, down = (
        counted(
            template.format(side) + " by {} step(s)",
            least=1,
            most=4,
            more=more,
            per=_A_LEVEL,
            special={(1, 4): template.format(side)},
        )
        for side in ("stronger", "weaker")
    )
    return Signed(up, down, template.format("as strong").replace(" than ", " as "))


def _against(side: str) -> Words:
    return Words(
        each(f"{side} a metrically {{}} note", "weaker stronger")
        | {
            "equal": f"{side} a note of the same metrical weight",
            ("weaker", "equal"): f"{side} a note no stronger in the metre",
            ("equal", "stronger"): f"{side} a note at least as strong in the metre",
        }
    )


def _moment(beat: float) -> str:
    """Name a place in the bar, which is 1 on the downbeat."""
    near, hedge = numbers.simple_fraction(beat % 1)
    if hedge or near is None or near.denominator > 4:
        third = ("early in", "midway through", "late in")[(beat % 1 > 0.4) + (beat % 1 > 0.6)]
        return f"{third} the {numbers.ordinal(beat)} beat"
    whole, rest = divmod(int(beat) + near, 1)
    name = f"the {numbers.ordinal(whole)} beat"
    if not rest:
        return name
    way = "halfway" if rest == Fraction(1, 2) else f"{numbers.part(rest)} of the way"
    return f"{way} through {name}"


def _first_beats(count: int) -> str:
    return "the first beat" if count == 1 else f"the first {numbers.count(count)} beats"


_BEAT_IN_BAR = Amount(
    "{}",
    _moment,
    fractional=True,
    least=1,
    special={(n, n): f"on {_moment(n)}" for n in range(2, 13)}
    | {(1, 1): "on the downbeat", (1, INF): "off the downbeat"},
    below={n + 1: f"within {_first_beats(n)} of the bar" for n in range(1, 12)},
    exactly="that comes {}",
    comparing=Comparing(
        "up to {}", "earlier than {}", "from {} on", "later than {}", "from {} to {}"
    ),
    more="the later it comes in the bar",
    per="a beat",
)
_STRENGTH = _strength_of("metr_strength", "{}", "the stronger its place in the bar")

METRE: dict[str, Wording] = {
    "global_tempo": Words(each("in a {} section", "slow fast")),
    "time_signature": Words({"free": "in free time"}, "in {} time"),
    "syncopation": Words({"syncopated": "syncopated *", "regular": "that is not syncopated"}),
    **dict.fromkeys(("metr_strength", "metr_position"), _STRENGTH),
    "beat_in_bar": _BEAT_IN_BAR,
    "beat_phase": Amount(
        "that starts {} after the beat",
        beats,
        fractional=True,
        least=0,
        special={
            (0, 0): "on the beat",
            (0, INF): "off the beat",
            (0.5, 0.5): "halfway through a beat",
            (0.5, INF): "past the middle of a beat",
            (0, 0.5): "up to the middle of a beat",
        },
        below={0.5: "within the first half of a beat"},
        more="the later it comes within the beat",
        per="over the whole beat",
        over=(0, 0.5, "from the start of the beat to its middle"),
    ),
    "abstract_prev_strength": _against("after"),
    "abstract_next_strength": _against("before"),
    "strength_gain": _gain(
        "that is metrically {} than the one before",
        "the stronger it is in the metre compared with the one before",
    ),
    "next_strength_gain": _gain(
        "when the next note is metrically {}",
        "the more the next note outweighs it in the metre",
    ),
    "prev_metr_strength": _strength_of(
        "prev_metr_strength", "after a note {}", "the stronger the previous note's place in the bar"
    ),
    "next_metr_strength": _strength_of(
        "next_metr_strength", "before a note {}", "the stronger the next note's place in the bar"
    ),
}
GLOSSES = dict.fromkeys(("strength_gain", "next_strength_gain"), _LEVELS)
