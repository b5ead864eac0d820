"""The vocabulary of each kind of expression table."""

import re
from collections.abc import Mapping

from musicrules.expression.registry import ANNOTATION_PREFIX
from musicrules.expression.wording import pitch, rhythm, writing
from musicrules.expression.wording.measures import CLASSES, MEASURES
from musicrules.expression.wording.spans import span_attributes
from musicrules.wording.attributes import Wording
from musicrules.wording.vocabulary import Plain, Vocabulary, in_words

_OF_NOTES = {
    **rhythm.METRE,
    **rhythm.LENGTH,
    **pitch.MOTION,
    **pitch.HARMONY,
    **writing.MARKS,
    **writing.TEXTURE,
    **writing.FORM,
    **writing.CUES,
}
_NOUNS = "rise|fall|(?:step|leap|semitone|whole tone|third)(?: up| down)?"
_MOVE = rf"(a (?:{_NOUNS})(?: of (?:(?! or a ).)*)?)"
_ANNOTATED = {
    "next_": "when the next note's annotated {}",
    "last_": "when the annotated {} in force",
    "": "whose annotated {}",
}
# Two phrases on one neighbour, and what they become. A line break parts them.
_BLENDS = (
    (rf"before (a (?:longer |shorter )?note.*)\nbefore {_MOVE}", r"before \2 to \1"),
    (rf"after (a (?:longer |shorter )?note.*)\nafter {_MOVE}", r"after \2 from \1"),
    (r"(before|after) a note ((?:on|off) .*)\n\1 a (longer|shorter) note", r"\1 a \3 note \2"),
    (r"(before|after) a (longer|shorter) note\n\1 a note (with.*|struck .*)", r"\1 a \2 note \3"),
    (r"in a (slow|fast) section\n(in \S+ time)", r"in a \1 section \2"),
    (r"over a chord (on the .*)\nover (a .* chord)", r"over \2 \1"),
    (r"before a rest\n(before a rest of .*)", r"\1"),
    (r"(before a rest of .*)\nbefore a rest", r"\1"),
    (r"(after a rest of .*)\nafter a rest", r"\1"),
)


def _blend(phrases: list[str]) -> list[str]:
    for pattern, blended in _BLENDS:
        pairs = ((a, b) for at, a in enumerate(phrases) for b in phrases[at + 1 :])
        for first, second in pairs:
            if found := re.fullmatch(pattern, f"{first}\n{second}"):
                phrases = [
                    found.expand(blended) if p == first else p for p in phrases if p != second
                ]
                break
    return phrases


def _annotation(name: str) -> Wording | None:
    if not name.startswith(ANNOTATION_PREFIX):
        return None
    subject = name.removeprefix(ANNOTATION_PREFIX)
    side = next(side for side in _ANNOTATED if subject.startswith(side))
    return Plain(_ANNOTATED[side].format(in_words(subject.removeprefix(side))))


def _vocabulary(noun: str, attributes: Mapping[str, Wording]) -> Vocabulary:
    return Vocabulary(
        noun=noun,
        plural=False,
        attributes=attributes,
        further=_annotation,
        classes=CLASSES,
        measures=MEASURES,
        blend=_blend,
    )


VOCABULARIES = {
    **dict.fromkeys(("notes", "all-notes"), _vocabulary("note", _OF_NOTES)),
    **{f"{unit}s": _vocabulary(unit, span_attributes(unit)) for unit in ("beat", "bar", "phrase")},
}
