"""The vocabulary of the features table."""

import re

from musicrules.folk.features.dependence import CHOICES, DEPENDS_ON
from musicrules.folk.kind import TUNES
from musicrules.folk.wording import classes, musical, paper
from musicrules.tables.motifs import ABSENT, PRESENT
from musicrules.wording.attributes import Wording, Words
from musicrules.wording.phrases import listed
from musicrules.wording.vocabulary import Vocabulary

_VERBS = {
    " at the opening": "open with",
    " at the end": "end with",
    " at a cadence": "end a phrase with",
}
_FINAL_AGAIN = re.compile(
    r"(?<=\d) from the final|((?:use|dwell on) the [\w ]+?) above the final"
    r"|((?<!average)(?<!averages)(?<! go) (?:above|below)) the final(?! by| or)"
)
_BEAT = "A bar of 4/4 counts as two beats, like one of 2/2 or 6/8."


def _motif(name: str) -> Wording | None:
    if not (column := TUNES.motif_column(name)):
        return None
    place = next((own for own in _VERBS if column.meaning.endswith(own)), "")
    motif = column.meaning.removesuffix(place)
    if motif.startswith("the degree") and place != " at the end":
        motif += " from the final"
    if not place and motif.endswith(" running"):
        return Words({PRESENT: f"that have {motif}", ABSENT: f"that never have {motif}"})
    if not place:
        return Words({PRESENT: f"with {motif}", ABSENT: f"without {motif}"})
    said, never = f"{_VERBS[place]} {motif}", "never" if place == " at a cadence" else "do not"
    return Words({PRESENT: f"that {said}", ABSENT: f"that {never} {said}"})


def _blend(phrases: list[str]) -> list[str]:
    metre = next((own for own in phrases if re.fullmatch("in .* time", own)), None)
    if metre and "that keep one metre" in phrases:
        phrases = [f"{own} throughout" if own == metre else own for own in phrases]
        phrases.remove("that keep one metre")
    # In the order of the sentence, so that the final is named only the first time. "With few leaps
    # and the figure" could be taken for few of both, so motifs go before shares.
    order = {"that": 0, "with the": 1, "with": 2, "": 3}
    phrases = sorted(phrases, key=lambda own: min(order[at] for at in order if own.startswith(at)))
    first = next((at for at, own in enumerate(phrases) if "the final" in own), len(phrases))
    return [_FINAL_AGAIN.sub(r"\1\2", own) if at > first else own for at, own in enumerate(phrases)]


def _caveat(names: list[str]) -> str:
    choices = [own for own in CHOICES if any(own in DEPENDS_ON.get(name, ()) for name in names)]
    return f"This depends on the transcription's {listed(choices)}." if choices else ""


VOCABULARY = Vocabulary(
    noun="tune",
    attributes={
        **paper.METRE,
        **musical.MODE,
        **musical.PITCH,
        **musical.RHYTHM,
        **musical.PHRASES,
        **paper.PITCH,
        **paper.MOTION,
        **paper.RHYTHM,
    },
    further=_motif,
    blend=_blend,
    caveat=_caveat,
    label=classes.predicate,
    glosses=dict.fromkeys(("notes_per_beat", "beat_rhythm"), _BEAT),
)
