"""The words for the attributes of beats, bars and phrases."""

from musicrules.expression.wording import pitch, rhythm, writing
from musicrules.expression.wording.writing import UP_TO_EIGHT
from musicrules.theory.names import interval
from musicrules.wording import numbers
from musicrules.wording.attributes import (
    INF,
    Amount,
    Comparing,
    Wording,
    Words,
    counted,
    each,
    share,
)

_SHARED = pitch.HARMONY | rhythm.METRE | writing.MARKS | writing.FORM
_AS_FOR_NOTES = """
    global_tempo time_signature repetition dynamic_level hairpin tempo_mark local_key local_mode
    cadence section_progress phrase_progress chord_root chord_quality harmony_change
    next_harmony_change stress_mark ornament pedal_mark"""


def _position(unit: str, whole: str) -> Words:
    return Words(
        each(f"the {{}} {unit} of a {whole}", "first last")
        | {
            "inside": f"inside a {whole}",
            "alone": f"that is a {whole} by itself",
            ("first", "alone"): f"that starts a {whole}",
            ("last", "alone"): f"that ends a {whole}",
            ("inside", "last"): f"that does not start a {whole}",
            ("first", "inside"): f"that does not end a {whole}",
            ("first", "last", "alone"): f"that starts or ends a {whole}",
        }
    )


def _to_the_end(unit: str) -> Amount:
    last = {
        (0, n - 1): f"each of the last {numbers.count(n)} {unit}s of a phrase" for n in range(2, 9)
    }
    return counted(
        f"with {{}} {unit}(s) left in its phrase",
        **UP_TO_EIGHT,
        special={
            (0, 0): f"the last {unit} of a phrase",
            (1, 8): "that does not end a phrase",
            (1, 1): f"the last {unit} but one of a phrase",
            **last,
        },
        more="the further it is from the end of its phrase",
        per=f"a {unit}",
    )


def _rate(template: str, more: str, per: str, none: str = "") -> Amount:
    special = {(0, 0): none} if none else {}
    return counted(template, step=0.1, special=special, more=more, per=per)


def _chords() -> Amount:
    special = {(1, 1): "without chords", (1.1, INF): "with chords"}
    template, more = "with {} note(s) to a chord", "the fuller its chords"
    return counted(template, step=0.1, least=1, special=special, more=more, per="a note")


def _part(template: str, none: str, some: str, more: str) -> Amount:
    special = {(0, 0): none, (0.1, 1): some, (1, 1): template.format("virtually only")}
    return share(template, step=0.1, special=special, more=more, per="from none to all")


def span_attributes(unit: str) -> dict[str, Wording]:
    """Word the attributes of all three units as those of one of them."""
    earlier = "the one before"
    return {
        **{name: _SHARED[name] for name in _AS_FOR_NOTES.split()},
        "section_position": _position(unit, "section"),
        "phrase_position": _position(unit, "phrase"),
        "next_cadence": writing.cadences("before", "when no cadence follows at once"),
        "dynamic_change": _SHARED["dynamic_change"],
        "onsets_per_beat": _rate(
            *(
                "with {} attack(s)" + " a beat" * (unit != "beat"),
                "the busier it is",
                "per attack a beat",
            ),
            "with hardly an attack",
        ),
        "chord_size": _chords(),
        "melody_height": pitch.height(
            "whose melody is {} the piece's median", "at", "the higher its melody lies"
        ),
        "melody_rise": pitch.height(
            f"whose melody is {{}} the last {unit}'s", "level with", "the more its melody has risen"
        ),
        **_OF_ALL,
        "motion_change": Words(
            each(f"that is {{}} than {earlier}", "calmer busier")
            | {"equal": f"that is as busy as {earlier}"}
        ),
        "harmonic_rhythm": _rate(
            *(
                "with {} change(s) of harmony" + " a bar" * (unit != "bar"),
                "the faster its harmony moves",
            ),
            *("per change a bar", "with hardly a change of harmony"),
        ),
        **_OF_BEATS_AND_BARS,
        **(_OF_PHRASES if unit == "phrase" else {}),
    }


_OF_ALL: dict[str, Wording] = {
    "staccato_share": _part(
        *("with {} staccato notes", "with little or no staccato"),
        *("with some staccato", "the more staccato it has"),
    ),
    "slurred_share": _part(
        *("with {} slurred melody notes", "with little or no slurring"),
        *("with some slurring", "the more of its melody is slurred"),
    ),
    "phrase_peak": Words(
        each("{} the highest note of its phrase", "before after")
        | {
            "at": "with the highest note of its phrase",
            ("before", "at"): "up to the highest note of its phrase",
            ("at", "after"): "from the highest note of its phrase on",
        }
    ),
    "attack": Words(
        each("that starts with {}", {"struck": "a new note", "held": "a held note"})
        | {"silent": "that starts with a rest"}
    ),
}
_OF_BEATS_AND_BARS: dict[str, Wording] = {
    "beat_in_bar": Amount(
        "that is {} of the bar",
        lambda beat: f"the {numbers.ordinal(beat)}",
        step=1,
        least=1,
        special={(n, n): f"the {numbers.ordinal(n)} beat of a bar" for n in range(1, 13)}
        | {(n, INF): f"that is {numbers.ordinal(n)} or later in its bar" for n in range(2, 13)}
        | {(1, n): f"each of the first {numbers.count(n)} beats of a bar" for n in range(2, 13)},
        more="the later it comes in the bar",
        per="a beat",
    ),
    "beat_role": Words(
        each("the {} beat of a bar", {"downbeat": "first", "middle": "middle", "last": "last"})
        | {
            "other": "a weak beat inside the bar",
            ("downbeat", "middle"): "strong *",
            ("last", "other"): "weak *",
        }
    ),
    "beats_to_phrase_end": _to_the_end("beat"),
    "bars_to_phrase_end": _to_the_end("bar"),
    "bar_in_phrase": Amount(
        "that is {} of its phrase",
        lambda bar: f"the {numbers.ordinal(bar)}",
        step=1,
        least=1,
        most=8,
        capped=True,
        special={(n, n): f"the {numbers.ordinal(n)} bar of a phrase" for n in range(1, 8)}
        | {(n, 8): f"that is {numbers.ordinal(n)} or later in its phrase" for n in range(2, 9)}
        | {(1, n): f"each of the first {numbers.count(n)} bars of a phrase" for n in range(2, 8)},
        comparing=Comparing(at_least="{} or a later one"),
        more="the later it comes in its phrase",
        per="a bar",
    ),
}

_OF_PHRASES: dict[str, Wording] = {
    "cadence": writing.cadences("with", "without a cadence"),
    "dynamic_level": writing.dynamic_level("that starts {}"),
    "phrase_bars": counted(
        "that lasts {} bar(s)",
        most=16,
        capped=True,
        special={(0, 0): "that lasts less than half a bar"},
        more="the longer it is",
        per="a bar",
    ),
    "phrase_opening": Words(
        {
            "downbeat": "that starts on the downbeat",
            "upbeat": "that starts with an upbeat",
            "after-downbeat": "that starts soon after the downbeat",
        }
    ),
    "peak_place": share(
        "that peaks {} of the way through",
        step=0.1,
        special={
            (0, 0): "that starts at its highest note",
            (0.1, 1): "that does not start at its highest note",
            (1, 1): "that ends at its highest note",
            (0, 0.4): "that peaks in its first half",
            (0.6, 1): "that peaks in its second half",
        },
        more="the later its highest note comes",
        per="over the whole phrase",
    ),
    "melody_range": Amount(
        "that spans {}", interval, step=1, least=0, more="the wider its range", per="a semitone"
    ),
    "modulation": Words(
        {"new": "that ends in a new key", "unchanged": "that ends in the key it began in"}
    ),
    "phrase_ending": Words(
        {
            "fermata": "that ends with a fermata",
            "rest": "that ends with a rest",
            "none": "that runs straight into the next",
        }
    ),
}
