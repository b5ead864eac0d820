"""The vocabulary of each kind of expression table."""

import re
from collections.abc import Mapping
from itertools import permutations

from musicrules.expression.registry import ANNOTATION_PREFIX
from musicrules.expression.wording import measures, metre, pitch, rhythm, texture, writing
from musicrules.expression.wording.places import PLACES
from musicrules.expression.wording.spans import span_attributes
from musicrules.wording.attributes import Wording
from musicrules.wording.numbers import with_article
from musicrules.wording.phrases import listed
from musicrules.wording.vocabulary import Plain, Vocabulary, in_words

_OF_NOTES = {
    **metre.METRE,
    **rhythm.LENGTH,
    **pitch.MOTION,
    **pitch.HARMONY,
    **writing.MARKS,
    **texture.TEXTURE,
    **writing.FORM,
    **texture.CUES,
}
_GLOSSES = {
    name: gloss
    for words in (measures, metre, pitch, rhythm, texture, writing)
    for name, gloss in words.GLOSSES.items()
}
_NOUNS = "rise|fall|move|interval|(?:step|leap|semitone|whole tone)(?: up| down)?"
_MOVE = rf"(an? (?:{_NOUNS})(?: of (?:(?! or a ).)*)?)"
_ANNOTATED = {
    "next_": "when the next note's annotated {}",
    "last_": "when the annotated {} in force",
    "": "whose annotated {}",
}
_NEIGHBOUR = r"an? ((?:(?!note|of |an? )\w+,? )*)note( .*|)"
# Two phrases that are better said as one, with a line break between them, and what they become.
_BLENDS = (
    (r"in a (slow|fast) section\n(in \S+ time)", r"in a \1 section \2"),
    (r"(that is not (?:followed|preceded) by) (.*)\n\1 (a rest)", r"\1 \2 or \3"),
    (r"(at a change of harmony)\nbefore a change of harmony", r"\1 that another follows at once"),
    (r"over a chord (on the .*)\nover (a .* chord)", r"over \2 \1"),
    (r"((?:before|after) a rest) of (.*)\n\1", r"\1 of \2"),
    (r"that (starts|ends) a slur\n(?:that is unslurred or )?under (a .*slur.*)", r"that \1 \2"),
    (r"that is inside a slur\n(?:that is unslurred or )?under (a .*slur.*)", r"that is inside \1"),
    (rf"before ({_NEIGHBOUR})\nbefore {_MOVE}", r"before \4 to \1"),
    (rf"after ({_NEIGHBOUR})\nafter {_MOVE}", r"after \4 from \1"),
)


def _blend(phrases: list[str]) -> list[str]:
    for side in ("after", "before"):
        phrases = _one_neighbour(phrases, side)
    for pattern, blended in _BLENDS:
        for first, second in permutations(phrases, 2):
            if found := re.fullmatch(pattern, f"{first}\n{second}"):
                phrases = [
                    found.expand(blended) if p == first else p for p in phrases if p != second
                ]
                break
    return [_polished(phrase) for phrase in phrases]


def _one_neighbour(phrases: list[str], side: str) -> list[str]:
    """Say all that is known of the next or the previous note in one phrase."""
    found = [own for phrase in phrases if (own := re.fullmatch(f"{side} {_NEIGHBOUR}", phrase))]
    if len(found) < 2:
        return phrases
    adjectives, others = (
        ", ".join(own[1][:-1] for own in found if own[1]),
        [own[2][1:] for own in found if own[2]],
    )
    said = f"{side} {with_article(f'{adjectives} note'.lstrip())} {listed(others)}".rstrip()
    parts = [own.string for own in found]
    return [said if own == parts[0] else own for own in phrases if own not in parts[1:]]


def _polished(phrase: str) -> str:
    phrase = re.sub(r"earlier than (?=early|midway|late )", "up to ", phrase)
    phrase = re.sub(r"later than ((?:early|midway|late) .*? beat)", r"from \1 on", phrase)
    phrase = re.sub(r"^(from .*) on and (up to )", r"\1 \2", phrase)
    phrase = phrase.replace("(no higher than", "(up to").replace("(no lower than", "(down to")
    phrase = re.sub("^before a note with a grace note$", "before grace notes", phrase)
    return re.sub(r"(?<=s a )slur of at most two notes$", "two-note slur", phrase)


def _annotation(name: str) -> Wording | None:
    if not name.startswith(ANNOTATION_PREFIX):
        return None
    subject = name.removeprefix(ANNOTATION_PREFIX)
    side = next(side for side in _ANNOTATED if subject.startswith(side))
    return Plain(_ANNOTATED[side].format(in_words(subject.removeprefix(side))))


def _vocabulary(noun: str, attributes: Mapping[str, Wording], others: str = "") -> Vocabulary:
    return Vocabulary(
        noun=noun,
        plural=False,
        attributes={**PLACES, **attributes},
        further=_annotation,
        classes=measures.CLASSES,
        measures=measures.measures(noun, others),
        glosses=_GLOSSES,
        idioms=writing.IDIOMS,
        blend=_blend,
    )


VOCABULARIES = {
    "notes": _vocabulary("note", _OF_NOTES, "the accompaniment"),
    "all-notes": _vocabulary("note", _OF_NOTES, "the rest of its chord"),
    **{f"{unit}s": _vocabulary(unit, span_attributes(unit)) for unit in ("beat", "bar", "phrase")},
}
