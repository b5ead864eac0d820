"""The words for what sounds with a note, and for the counts of cues."""

from musicrules.expression.wording.writing import UP_TO_EIGHT, company
from musicrules.theory.names import interval
from musicrules.wording.attributes import (
    FEWER,
    INF,
    Amount,
    Comparing,
    Signed,
    Wording,
    Words,
    counted,
    each,
)
from musicrules.wording.glossed import Glossed
from musicrules.wording.numbers import count, fixed, roughly


def _accompaniment(note: str) -> Words:
    deeds = {"moving": "moves on under", "together": "is struck just once with"}
    deeds |= {"held": "is only held under", "silent": "is silent under"}
    return Words(each(f"when the accompaniment {{}} {note}", deeds))


def _thickness(side: str) -> Amount:
    return counted(
        f"when the texture {side} by {{}} note(s)",
        least=1,
        special={(1, INF): f"when the texture {side}"},
        more="the more the texture thickens",
        per="a note",
    )


def _in_hand(template: str, more: str) -> Amount:
    """Word the other notes of the melody's hand by the size of the chord."""
    single = template.format("a single note")
    special = {(0, 0): single, (1, INF): template.format("a chord")}
    return Amount(
        template.format("{} notes at once"),
        lambda others: count(others + 1),
        step=1,
        least=0,
        comparing=FEWER,
        more=more,
        per="a note",
        special=special,
    )


def _points(owner: str, scale: str, more: str, high: str, low: str, least: int = 1) -> Glossed:
    """Word a count of cues, which has no unit that a musician knows."""
    exact = Amount(
        f"{owner} scores {{}} for {scale}",
        lambda points: fixed(points, 0),
        step=1,
        comparing=Comparing("{} or less", "", "{} or more", ""),
        more=more,
        per="a point",
    )
    return Glossed(exact, f"{owner} scores ", {least: high}, {least - 2: low})


TEXTURE: dict[str, Wording] = {
    "texture_role": Words(
        each("{} note", {"melody": "a melody", "bass": "a bass", "inner": "an inner"})
        | {
            "above": "that lies above the melody",
            ("bass", "inner", "above"): "an accompanying note",
            ("melody", "bass", "inner"): "that does not lie above the melody",
        }
    ),
    "hand": Words(each("on the {} staff", "upper lower")),
    "chord_position": Words(
        each("the {} note of a chord", "top bottom")
        | {
            "middle": "an inner note of a chord",
            "alone": "that is struck alone",
            ("top", "middle", "bottom"): "that is part of a chord",
        }
    ),
    "chord_size": counted(
        "that is one of {} note(s) struck together",
        **UP_TO_EIGHT,
        least=1,
        special={(1, 1): "that is struck alone", (2, 8): "that is part of a chord"},
        more="the fuller its chord",
        per="a note",
    ),
    "hand_stretch": Amount(
        "when its hand spans {}",
        interval,
        step=1,
        least=0,
        special={
            (0, 0): "when its hand plays a single note",
            (1, INF): "when its hand plays a chord",
        },
        more="the wider the hand stretches",
        per="a semitone",
    ),
    "notes_struck": company(
        *("that is struck together with {} other note(s)", "that is struck alone"),
        *("that is struck together with other notes", "the more notes are struck with it"),
    ),
    "next_notes_struck": company(
        *("before a note struck together with {} other(s)", "before a note struck alone"),
        *("before a note struck together with others", "the fuller the next chord"),
    ),
    "thickening": Signed.of(
        _thickness, "thickens", "thins", "when the texture stays as full as before"
    ),
    "doubling": _in_hand("when the melody hand plays {}", "the more notes the melody hand plays"),
    "next_doubling": _in_hand(
        "before {} in the melody hand", "the more notes the melody hand plays next"
    ),
    "accompaniment": _accompaniment("it"),
    "next_accompaniment": _accompaniment("the next note"),
    "accompaniment_onsets": company(
        "that is held over {} further accompanying note(s)",
        *(
            "when the accompaniment does not move on under it",
            "when the accompaniment moves on under it",
        ),
        "the more the accompaniment moves under it",
    ),
    "accompaniment_rate": Amount(
        "over an accompaniment of {} note(s) to the beat",
        roughly,
        step=0.5,
        least=0,
        special={
            (0, 0): "when the accompaniment stands still",
            (0.5, INF): "when the accompaniment is in motion",
        },
        more="the busier its accompaniment",
        per="for each further note to the beat",
    ),
}

CUES: dict[str, Wording] = {
    "emphasis": _points(
        *("that", "stress", "the more the writing stresses it"),
        *("that is more stressed than the one before", "that is less stressed than the one before"),
    ),
    "prominence": _points(
        *("that", "prominence", "the more prominent it is in the writing"),
        *("prominent *", "inconspicuous *"),
    ),
    "arrival": _points(
        *("when the next note", "weight", "the weightier the next note"),
        *("when the next note is weighty", "when the next note is light"),
        least=3,
    ),
    "arrival_change": _points(
        *("when the next note", "added weight", "the weightier the next note is by comparison"),
        *("when the next note is weightier", "when the next note is lighter"),
    ),
    "separation": _points(
        *("that", "separation", "the more the writing parts it from the next"),
        *("that is set apart from the next", "that is bound to the next"),
    ),
}
_WEIGHT = "Weight counts such cues as a strong beat, a longer note, a leap and a fuller chord."
GLOSSES = {
    **dict.fromkeys(("chord_size", "doubling", "next_doubling"), "Two notes count as a chord."),
    "emphasis": "Stress counts such cues as being higher, longer or on a stronger beat.",
    "prominence": "Prominence counts such cues as stress, a high register and a loud marking.",
    **dict.fromkeys(("arrival", "arrival_change"), _WEIGHT),
    "separation": "Separation counts such cues as a staccato mark, a repetition and a rest, less "
    "those for a slur and a descent.",
}
