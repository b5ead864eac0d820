"""The words for a note's motion, its height and its harmony."""

from collections.abc import Callable

from musicrules.expression.attributes.paper import DEGREES, DIRECTIONS
from musicrules.theory.harmony import QUALITIES
from musicrules.theory.names import interval
from musicrules.wording.allowed import Allowed, Span, UnsayableError
from musicrules.wording.attributes import (
    INF,
    Amount,
    Signed,
    Slope,
    Tests,
    Together,
    Wording,
    Words,
    counted,
    each,
)
from musicrules.wording.glossed import Glossed
from musicrules.wording.phrases import listed, negated

_WIDEST = 127  # in semitones, as far as MIDI reaches
_MOVES = range(-_WIDEST, _WIDEST + 1)
_OCTAVES = range(-1, 11)
_SIZE = Amount("{}", interval, step=1, least=1, most=_WIDEST)
_KINDS_OF_MOVE = {"unison": 0, "step": 2, "skip": 5, "leap": _WIDEST}
_PLAIN_SIZES = {
    (1, 1): "a semitone{way}",
    (2, 2): "a whole tone{way}",
    (1, 2): "a step{way}",
    (3, 4): "a leap{way} of a third",
    (3, 5): "a leap{way} of a third or fourth",
    (1, 4): "a step or third{way}",
    (3, _WIDEST): "a leap{way} of a third or more",
    (5, _WIDEST): "a leap{way} of a fourth or more",
    (7, _WIDEST): "a leap{way} of a fifth or more",
    (12, _WIDEST): "a leap{way} of an octave or more",
}


def _direction(move: int) -> str:
    return DIRECTIONS[(move > 0) - (move < 0) + 1]


def _kind_of(move: int) -> str:
    return next(kind for kind, widest in _KINDS_OF_MOVE.items() if abs(move) <= widest)


def _runs(sizes: list[int]) -> list[tuple[int, int]]:
    starts = [size for size in sizes if size - 1 not in sizes]
    return list(zip(starts, [size for size in sizes if size + 1 not in sizes], strict=True))


def _move(low: int, high: int, way: str) -> str:
    """Name the moves of some sizes; ``way`` is " up", " down" or empty for both."""
    if (low, high) in _PLAIN_SIZES:
        return _PLAIN_SIZES[low, high].format(way=way)
    noun = {" up": "a rise", " down": "a fall", "": "an interval" if low > 1 else "a move"}[way]
    if (low, high) == (1, _WIDEST):
        return noun if way else "a change of pitch"
    span = Span(low - 1, high, low_open=True) if high == _WIDEST and low > 2 else Span(low, high)
    (size,) = _SIZE.say_span(span)
    return f"a leap{way} of {size}" if low > 2 else f"{noun} of {size}"


def _moves(moves: list[int]) -> list[str]:
    up, down = [m for m in moves if m > 0], sorted(-m for m in moves if m < 0)
    if up == down == [*range(1, len(up) + 1)] and 0 in moves and len(up) > 2:
        return [f"an interval of at most {interval(len(up))}"]
    ways = {"": up} if up == down else {" up": up, " down": down}
    said = [_move(*run, way) for way, sizes in ways.items() for run in _runs(sizes)]
    return ["a repetition"] * (0 in moves) + said


def _say_moves(moves: list[int], side: str, repeated: str) -> list[str]:
    """Say a set of signed intervals by what it holds or, if that is shorter, by what it lacks."""
    others = sorted(set(_MOVES) - set(moves))
    if not moves:
        raise UnsayableError
    if not others:
        return []
    if [0] in (moves, others):
        return [repeated if others != [0] else negated(repeated, plural=False)]
    had, lacked = (f"{side} {listed(_moves(own), 'or')}" for own in (moves, others))
    return [had if len(had.split()) <= len(lacked.split()) + 2 else negated(lacked, plural=False)]


def _left(tests: Tests, size: str, direction: str, kind: str, signed: str) -> list[int]:
    views: dict[str, Callable[[int], object]] = {
        size: abs,
        direction: _direction,
        kind: _kind_of,
        signed: int,
    }
    own = [(tests[name], view) for name, view in views.items() if name in tests]
    return [move for move in _MOVES if all(allowed.admits(view(move)) for allowed, view in own)]


_IN = ("int_prev", "dir_prev", "abstract_int_prev", "pitch_change")
_OUT = ("int_next", "dir_next", "abstract_int_next", "next_pitch_change")
_TURNS = {
    "up-down": "that is higher than both neighbours",
    "down-up": "that is lower than both neighbours",
    "up-up": "in a rising line",
    "down-down": "in a falling line",
    "same-same": "inside a run of repeated notes",
    "same-up": "between a repetition and a rise",
    "same-down": "between a repetition and a fall",
    "up-same": "between a rise and a repetition",
    "down-same": "between a fall and a repetition",
}
_CONTOUR = Words({**_TURNS, ("up-down", "down-up"): "at a turning point of the line"})


def _motion(tests: Tests) -> list[str]:
    into, out = _left(tests, *_IN), _left(tests, *_OUT)
    turns, shape = tests.get("contour", Allowed()).among(_TURNS), []
    ways_in, ways_out = ({*map(_direction, moves)} for moves in (into, out))
    pairs = [(a, b) for a in ways_in for b in ways_out if f"{a}-{b}" in turns]
    firsts, seconds = ({pair[at] for pair in pairs} for at in (0, 1))
    if len(pairs) == len(firsts) * len(seconds):
        into = [move for move in into if _direction(move) in firsts]
        out = [move for move in out if _direction(move) in seconds]
    else:
        shape = _CONTOUR.say_values(turns, plural=False)
    if len(pairs) == 1 and {len(into), len(out)} == {_WIDEST}:
        return [_TURNS["-".join(pairs[0])]]
    before = _say_moves(into, "after", "that repeats the one before")
    return shape + before + _say_moves(out, "before", "that is repeated")


def _earlier_motion(tests: Tests) -> list[str]:
    moves = tests["prev_pitch_change"].among(_MOVES)
    side = "when the previous note was reached by"
    return _say_moves(moves, side, "when the previous note was itself a repetition")


def height(template: str, level: str, more: str) -> Signed:
    """Word semitones above or below something, which ``template`` puts after them."""

    def way(side: str) -> Amount:
        special = {(1, INF): template.format(side)}
        said = template.format(f"{{}} {side}")
        return Amount(said, interval, step=1, least=1, special=special, more=more, per="a semitone")

    return Signed.of(way, "above", "below", template.format(level))


def register(exact: Signed, lead: str, said: Callable[[str], str]) -> Glossed:
    """Give a height against the melody's median a word, which ``said`` makes a phrase of."""
    above = {-INF: "not very low", -8: "not low", 0: "", 3: "high", 12: "very high"}
    below = {INF: "not very high", 8: "not high", 0: "", -3: "low", -12: "very low"}
    from_on, up_to = (
        {at: word and said(word) for at, word in own.items()} for own in (above, below)
    )
    return Glossed(exact, lead, from_on, up_to)


def _line(template: str, verbs: tuple[str, str], once: str, none: str, more: str) -> Signed:
    """Word how many notes in a row go one way."""
    up, down = (
        counted(
            template.format(verb),
            least=1,
            most=8,
            capped=True,
            more=more,
            per="a note",
            special=dict.fromkeys([(1, 8), (1, INF)], once.format(noun)),
        )
        for noun, verb in zip(("rise", "fall"), verbs, strict=True)
    )
    return Signed(up, down, none)


def _from_c(octave: int) -> str:
    return "middle C" if octave == 4 else f"C{octave}"


def _degrees(key: str) -> Words:
    names = [
        "tonic",
        "raised tonic",
        "second degree",
        "minor third",
        "major third",
        "fourth degree",
    ]
    names += ["raised fourth", "fifth degree", "minor sixth", "major sixth", "minor seventh"]
    said = dict(zip(DEGREES, [*names, "leading note"], strict=True))
    return Words(each(f"on the {{}} of the {key} key", said))


def _chord_roots() -> Words:
    names = {"I": "tonic", "bII": "flattened supertonic", "II": "supertonic"}
    names |= {"bIII": "minor mediant", "III": "major mediant", "IV": "subdominant"}
    names |= {"#IV": "raised subdominant", "V": "dominant", "bVI": "minor submediant"}
    names |= {"VI": "major submediant", "bVII": "flattened seventh", "VII": "leading note"}
    return Words(each("over a chord on the {}", names))


def coming_harmony(noun: str) -> Words:
    kept = f"when the harmony continues into the next {noun}"
    return Words({"new": "before a change of harmony", "unchanged": kept})


_MOTION = Together(
    _motion,
    {
        "int_prev": Slope("the wider the interval from the previous note", "a semitone"),
        "int_next": Slope("the wider the interval to the next note", "a semitone"),
        "pitch_change": Slope("the higher it lies above the previous note", "a semitone"),
        "next_pitch_change": Slope("the more the line rises to the next note", "a semitone"),
    },
)

MOTION: dict[str, Wording] = {
    **dict.fromkeys(("contour", *_IN, *_OUT), _MOTION),
    "prev_pitch_change": Together(
        _earlier_motion,
        {"prev_pitch_change": Slope("the more the line rose into the previous note", "a semitone")},
    ),
    "register": register(
        height("that is {} mid-range", "at", "the higher it lies"),
        "that is ",
        lambda word: f"that is {word}" if word.startswith("not ") else f"{word} *",
    ),
    "local_height": height(
        "that is {} the average of those around it",
        *("level with", "the higher it lies among the notes around it"),
    ),
    "recent_height": height(
        "that is {} the average of the previous four",
        *("level with", "the higher it lies compared with the previous four"),
    ),
    "melodic_peak": Words(
        {
            "peak": "at a melodic peak",
            "trough": "at a melodic low point",
            "between": "that is neither a melodic peak nor a low point",
        }
    ),
    "rise_count": _line(
        *("when the line has been {} for {{}} note(s)", ("rising", "falling"), "after a {}"),
        *("that repeats the one before", "the longer the line has been rising"),
    ),
    "rise_ahead": _line(
        *("before {} of {{}} more note(s)", ("an ascent", "a descent"), "directly before a {}"),
        *("before a rest or a repetition", "the longer the line goes on rising"),
    ),
    "octave": Amount(
        "in the octaves from {}",
        lambda octave: f"C{octave:.0f}",
        step=1,
        special={(n, INF): f"that lies at or above {_from_c(n)}" for n in _OCTAVES}
        | {(-INF, n - 1): f"that lies below {_from_c(n)}" for n in _OCTAVES}
        | {(n, n): f"in the octave from {_from_c(n)}" for n in _OCTAVES}
        | {
            (low, high - 1): f"that lies from {_from_c(low)} to just below {_from_c(high)}"
            for low in _OCTAVES
            for high in range(low + 2, _OCTAVES.stop)
        },
        more="the higher it lies",
        per="an octave",
    ),
}

HARMONY: dict[str, Wording] = {
    "mode": Words(each("in a {}-key piece", "major minor")),
    "local_mode": Words(each("in a {}-key passage", "major minor")),
    "local_key": Words(
        each("in the {} key", "home parallel dominant subdominant relative")
        | {"other": "in a more distant key"}
    ),
    "scale_degree": _degrees("home"),
    "local_degree": _degrees("local"),
    "scale_membership": Words(each("{} *", "chromatic diatonic")),
    "chord_root": _chord_roots(),
    "chord_quality": Words(each("over a {} chord", {q: q.replace("-", " ") for q in QUALITIES})),
    "harmony_change": Words(
        {"new": "at a change of harmony", "unchanged": "within a continuing harmony"}
    ),
    "next_harmony_change": coming_harmony("note"),
    "harmonic_role": Words(
        {
            "appoggiatura": "an appoggiatura",
            "non-chord": "a non-chord note other than an appoggiatura",
            "resolution": "the resolution of an appoggiatura",
            "chord-note": "a chord note other than a resolution",
            ("appoggiatura", "resolution", "chord-note"): "a chord note or appoggiatura",
            ("appoggiatura", "non-chord", "resolution"): "a non-chord note or a resolution",
            ("appoggiatura", "non-chord"): "that is foreign to the chord",
            ("resolution", "chord-note"): "that belongs to the chord",
        }
    ),
    "chord_member": Words(
        each("the {} of its chord", "root third fifth seventh")
        | {
            "foreign": "that is foreign to the chord",
            ("root", "third", "fifth", "seventh"): "that belongs to the chord",
        }
    ),
    "dissonance": Words(each("that is {} with the bass", "consonant dissonant")),
}
GLOSSES = {"mid-range": "Mid-range is the median pitch of the piece's melody."}
