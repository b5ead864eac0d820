"""The vocabulary of the features table."""

import re

from musicrules.folk.features.dependence import CHOICES, DEPENDS_ON
from musicrules.folk.kind import TUNES
from musicrules.folk.wording import musical, paper
from musicrules.tables.motifs import ABSENT, PRESENT
from musicrules.wording.attributes import Wording, Words
from musicrules.wording.phrases import listed
from musicrules.wording.vocabulary import Vocabulary

_VERBS = {
    " at the opening": "open with",
    " at the end": "end with",
    " at a cadence": "end a phrase with",
}


def _motif(name: str) -> Wording | None:
    if not (column := TUNES.motif_column(name)):
        return None
    for place, verb in _VERBS.items():
        if column.meaning.endswith(place):
            said = f"{verb} {column.meaning.removesuffix(place)}"
            never = "never" if "phrase" in verb else "do not"
            return Words({PRESENT: f"that {said}", ABSENT: f"that {never} {said}"})
    return Words({PRESENT: f"with {column.meaning}", ABSENT: f"without {column.meaning}"})


def _blend(phrases: list[str]) -> list[str]:
    metre = next((own for own in phrases if re.fullmatch("in .* time", own)), None)
    if metre and "that keep one metre" in phrases:
        phrases = [f"{own} throughout" if own == metre else own for own in phrases]
        phrases.remove("that keep one metre")
    # "With 5% leaps and the figure" could be taken for a share of both, so motifs come first.
    return sorted(phrases, key=lambda own: not own.startswith("with the "))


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
)
