"""The words for the columns that are no attributes, but that a typed hypothesis may well test."""

from musicrules.theory.names import pitch
from musicrules.wording.attributes import HEIGHT, INF, Amount, Comparing, Wording, Words
from musicrules.wording.numbers import number


def _numbered(template: str, **special: str) -> Amount:
    """``special`` may have phrases for the ``first`` and for all ``later`` ones."""
    spans = {"first": (1, 1), "later": (2, INF)}
    return Amount(
        template,
        number,
        step=1,
        least=1,
        special={spans[name]: said for name, said in special.items()},
        comparing=Comparing("{} or earlier", "", "{} or later", ""),
    )


PLACES: dict[str, Wording] = {
    "composer": Words(other="in music by {}"),
    "performer": Words(other="in the playing of {}"),
    **{name: Words(other="in {}") for name in ("work", "piece")},
    "bar": Words(other="in bar {}"),
    "section": _numbered("in section {}"),
    "pass": _numbered("in pass {}", first="on its first playing", later="in a repeat"),
    "pitch": Amount(
        "that is {}",
        pitch,
        step=1,
        comparing=HEIGHT,
        more="the higher it lies",
        per="a semitone",
    ),
}
