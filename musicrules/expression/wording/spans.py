"""The words for the attributes of beats, bars and phrases."""

from musicrules.expression.wording import metre, pitch, writing
from musicrules.expression.wording.writing import UP_TO_EIGHT
from musicrules.theory.names import interval
from musicrules.wording import numbers
from musicrules.wording.attributes import (
    FEWER,
    INF,
    Amount,
    Signed,
    Wording,
    Words,
    counted,
    each,
    share,
)
from musicrules.wording.glossed import Glossed

_SHARED = pitch.HARMONY | metre.METRE | writing.MARKS | writing.FORM
_AS_FOR_NOTES = """
    global_tempo time_signature repetition dynamic_level hairpin tempo_mark local_key local_mode
    cadence section_progress phrase_progress chord_root chord_quality harmony_change
    stress_mark ornament pedal_mark dynamic_change"""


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
    ends = {n: f"the last {numbers.count(n)} {unit}s of a phrase" for n in range(2, 9)}
    last = {(0, n - 1): f"each of {said}" for n, said in ends.items()}
    last |= {(n, 8): f"that is not among {said}" for n, said in ends.items()}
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


def _rate(template: str, more: str, per: str, thing: str, doubled: str) -> Amount:
    special = {(0, 0): f"with hardly {thing}", (0.1, INF): f"with {thing}"}
    return Amount(
        template,
        numbers.roughly,
        step=0.1,
        least=0,
        comparing=FEWER,
        special=special,
        more=more,
        per=per,
        doubled=doubled,
    )


def _motion(unit: str) -> Amount:
    """A chord counts as one note."""
    counting = "in succession" if unit == "beat" else "to the beat"
    per = "for each further note" + " to the beat" * (unit != "beat")
    return _rate(f"with {{}} note(s) {counting}", "the busier it is", per, "a new note", "notes")


def _counted_in(unit: str, whole: str, most: float = INF) -> Amount:
    """Word the number of a beat in its bar, or of a bar in its phrase."""
    named = int(min(most, 13))
    firsts = {n: f"the first {numbers.count(n)} {unit}s of a {whole}" for n in range(2, named)}
    special: dict[tuple[float, float], str] = {
        (n, n): f"the {numbers.ordinal(n)} {unit} of a {whole}" for n in range(1, named)
    }
    special |= {(1, n): f"each of {said}" for n, said in firsts.items()}
    special |= {(n + 1, most): f"that is not among {said}" for n, said in firsts.items()}
    special[2, most] = f"that is not the first of its {whole}"
    return Amount(
        f"that is {{}} of its {whole}",
        lambda number: f"the {numbers.ordinal(number)}",
        step=1,
        least=1,
        most=most,
        capped=True,
        special=special,
        per=f"a {unit}",
        more=f"the later it comes in its {whole}",
    )


def _part(marks: str, notes: str, more: str) -> Amount:
    special = {
        (0, 0): f"with few or no {marks}",
        (0.1, 1): f"with {marks}",
        (1, 1): f"with {marks} throughout",
        (0, 0.9): f"that does not have {marks} throughout",
    }
    return share(
        f"with {marks} on {{}} of its {notes}",
        step=0.1,
        special=special,
        more=more,
        per="from none to all",
        over=(0, 1, "from none to all"),
    )


def _rise(unit: str) -> Signed:
    def way(verb: str) -> Amount:
        said = f"when the melody has {verb} {{}}since the previous {unit}"
        more = f"the more the melody has risen since the previous {unit}"
        special = {(1, INF): said.format("")}
        return Amount(
            said.format("by {} "),
            interval,
            step=1,
            least=1,
            special=special,
            more=more,
            per="a semitone",
        )

    return Signed.of(
        way, "risen", "fallen", f"when the melody stays at the previous {unit}'s height"
    )


def span_attributes(unit: str) -> dict[str, Wording]:
    """Word the attributes of all three units as those of one of them."""
    earlier = "the one before"
    return {
        **{name: _SHARED[name] for name in _AS_FOR_NOTES.split()},
        "next_harmony_change": pitch.coming_harmony(unit),
        "section_position": _position(unit, "section"),
        "phrase_position": _position(unit, "phrase"),
        "next_cadence": writing.cadences("just before", "when no cadence follows at once"),
        "onsets_per_beat": _motion(unit),
        "melody_rise": _rise(unit),
        **_OF_ALL,
        "motion_change": Words(
            each(f"that is {{}} than {earlier}", "calmer busier")
            | {"equal": f"that is as busy as {earlier}"}
        ),
        "harmonic_rhythm": _rate(
            "with {} change(s) of harmony" + " a bar" * (unit != "bar"),
            "the faster its harmony moves",
            "for each further change a bar",
            "a change of harmony",
            "its changes",
        ),
        **_OF_BEATS_AND_BARS,
        **(_OF_BARS_AND_PHRASES if unit != "beat" else {}),
        **(_OF_PHRASES if unit == "phrase" else {}),
    }


_OF_ALL: dict[str, Wording] = {
    "chord_size": Glossed(
        Amount(
            "with an average of {} notes at a time",
            numbers.roughly,
            step=0.1,
            least=1,
            special={(1, 1): "without chords", (1.1, INF): "with chords"},
            comparing=FEWER,
            more="the fuller its chords",
            per="a note",
        ),
        "with ",
        at_least={3: "with full chords"},
        at_most={1: "", 2: "with a thin texture"},
        step=0.1,
    ),
    "melody_height": pitch.register(
        pitch.height("when the melody is {} mid-range", "at", "the higher its melody lies"),
        "when the melody is ",
        "when the melody is {}".format,
    ),
    "staccato_share": _part("staccato marks", "notes", "the more staccato marks it has"),
    "slurred_share": _part("slurs", "melody notes", "the more of its melody is slurred"),
    "phrase_peak": Words(
        each("{} the highest note of its phrase", "before after")
        | {
            "at": "that contains the highest note of its phrase",
            ("before", "at"): "up to the highest note of its phrase",
            ("at", "after"): "from the highest note of its phrase on",
        }
    ),
    "attack": Words(
        each("that starts with {}", {"struck": "a new note", "held": "only held notes"})
        | {"silent": "that starts in silence"}
    ),
}
_OF_BEATS_AND_BARS: dict[str, Wording] = {
    "beat_in_bar": _counted_in("beat", "bar"),
    "beat_role": Words(
        each("the {} beat of a bar", {"downbeat": "first", "middle": "middle", "last": "last"})
        | {
            "other": "a weak beat other than the bar's last",
            ("downbeat", "middle"): "strong *",
            ("last", "other"): "weak *",
        }
    ),
    "beats_to_phrase_end": _to_the_end("beat"),
    "bars_to_phrase_end": _to_the_end("bar"),
    "bar_in_phrase": _counted_in("bar", "phrase", most=8),
}

# Much can change within these, so the words say what holds only at the start or in part.
_OF_BARS_AND_PHRASES: dict[str, Wording] = {
    **{
        name: Words(each("that starts {}", words.phrases))
        for name in ("local_key", "local_mode", "chord_root", "chord_quality")
        if isinstance(words := pitch.HARMONY[name], Words)
    },
    "harmony_change": Words(
        {
            "new": "that starts with a new harmony",
            "unchanged": "that does not start with a new harmony",
        }
    ),
    "cadence": writing.cadences("with", "without a cadence"),
    "hairpin": Words(
        each("with a written {}", "diminuendo crescendo")
        | {"none": "without a prevailing crescendo or diminuendo"}
    ),
    "tempo_mark": writing.one_or_none(
        "with a written {}",
        {"slower": "ritardando", "faster": "accelerando"},
        "ritardando or accelerando",
    ),
}
_OF_PHRASES: dict[str, Wording] = {
    "dynamic_level": writing.dynamic_level("that starts {}"),
    "phrase_bars": counted(
        "that lasts {} bar(s)",
        most=16,
        capped=True,
        special={(0, 0): "that lasts less than half a bar"},
        more="the longer it is",
        doubled="its length",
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
        special=writing.tenths("that peaks in its {}")
        | {
            (0, 0): "that starts at its highest note",
            (0.1, 1): "that does not start at its highest note",
            (0, 0.9): "that peaks before its end",
            (1, 1): "that ends at its highest note",
        },
        more="the later its highest note comes",
        per="over the whole phrase",
        over=(0, 1, "from a peak at the start to one at the end"),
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
