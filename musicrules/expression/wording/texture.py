"""The words for what sounds with a note, and for the counts of cues."""

from musicrules.expression.wording.writing import UP_TO_EIGHT, company
from musicrules.theory.names import interval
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


def _accompaniment(template: str) -> Words:
    kinds = {"moving": "moves on", "together": "strikes just once", "held": "is only held"}
    return Words(each(template, kinds | {"silent": "is silent"}))


def _thickness(side: str) -> Amount:
    return counted(
        f"when its chord is {side} than the last by {{}} note(s)",
        least=1,
        special={(1, INF): f"when its chord is {side} than the last"},
        more="the fuller its chord against the last",
        per="a note",
    )


def _points(scale: str, more: str) -> Amount:
    """Word a count of cues, which has no unit that a musician knows."""
    limits = Comparing("{} or less", "", "{} or more", "")
    return Amount(scale, _signed, step=1, comparing=limits, more=more, per="a point")


def _signed(points: float) -> str:
    return f"{points:.0f}".replace("-", "\N{MINUS SIGN}")


TEXTURE: dict[str, Wording] = {
    "texture_role": Words(
        each("{} note", {"melody": "a melody", "bass": "a bass", "inner": "an inner"})
        | {
            "above": "that lies above the melody",
            ("bass", "inner", "above"): "an accompanying note",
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
        special={(0, 0): "that is alone in its hand", (1, INF): "with others in the same hand"},
        more="the wider its hand stretches",
        per="a semitone",
    ),
    "notes_struck": company(
        *("that is struck with {} other(s)", "that is struck alone"),
        *("that is struck with others", "the more notes are struck with it"),
    ),
    "next_notes_struck": company(
        *("before a note struck with {} other(s)", "before a note struck alone"),
        *("before a note struck with others", "the fuller the chord after it"),
    ),
    "thickening": Signed.of(
        _thickness, "fuller", "thinner", "when its chord is as full as the last"
    ),
    "doubling": company(
        *("with {} other note(s) in the same hand", "that is alone in its hand"),
        *("with others in the same hand", "the more notes its hand strikes"),
    ),
    "next_doubling": company(
        *("before a note with {} other(s) in the same hand", "before a note alone in its hand"),
        *("before a chord in the same hand", "the more notes the hand strikes after it"),
    ),
    "accompaniment": _accompaniment("when the accompaniment {} under it"),
    "next_accompaniment": _accompaniment("when the accompaniment {} under the next note"),
    "accompaniment_onsets": company(
        "that is held over {} further accompanying note(s)",
        *(
            "when the accompaniment does not move on under it",
            "when the accompaniment moves on under it",
        ),
        "the more the accompaniment moves under it",
    ),
    "accompaniment_rate": Amount(
        "over an accompaniment of {} note(s) a beat",
        step=0.5,
        least=0,
        special={
            (0, 0): "when the accompaniment stands still",
            (0.5, INF): "when the accompaniment is in motion",
        },
        more="the busier its accompaniment",
        per="per note a beat",
    ),
}

CUES: dict[str, Wording] = {
    "emphasis": _points(
        "whose score for stress (higher, longer, stronger beat) is {}",
        "the more the score stresses it (higher, longer, stronger beat)",
    ),
    "prominence": _points(
        "whose score for prominence (stressed, high, marked loud) is {}",
        "the more prominent it is (stressed, high, marked loud)",
    ),
    "arrival": _points(
        "before a note scoring {} for weight (stronger beat, longer, leap)",
        "the weightier the next note (stronger beat, longer, leap)",
    ),
    "arrival_change": _points(
        "when the next note's lead in weight (stronger beat, longer, leap) is {}",
        "the more the next note outweighs it (stronger beat, longer, leap)",
    ),
    "separation": _points(
        "whose score for separation (staccato, repetition, no slur) is {}",
        "the more the score parts it from the next (staccato, repetition, rest)",
    ),
}
