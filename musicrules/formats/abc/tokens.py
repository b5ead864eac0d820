"""The symbols of a line of ABC music, and how such a line differs from words."""

import re

from musicrules.formats.abc.fields import FIELD
from musicrules.model.score import Mark

_STRAYS_PER_BAR = 3  # music with a few typing errors is still music
_ENDING = r"[1-9]\d?(?:[,-][1-9]\d?){0,20}"
_NOTE = r"(\^\^?|__?|=|)((?<=[\^_])[\d/]{1,7}|)([A-Ga-g])([,']*)([\d/]*)"
# Older files break lines with "!", so notes and spaces between two of them are no decoration.
_BEAM = r"[A-Ga-gz\d/,'^_=()<>~-]*+"
_DECORATION = rf'!(?!{_BEAM}(?:\ {_BEAM})++!)[^!|\[\]:"]{{1,30}}!'
TOKEN = re.compile(
    rf"""{_NOTE}|(
      "[^"]*"?                                      # chord symbol or annotation
    | \[[A-Za-z]:(?!\|)(?:[^\]\[]*+\]|\S*+)       # inline field, or one word if left open
    | \(& | &\)                                     # an overlay of several bars
    | \[{_ENDING} | \[(?=")                         # ending
    | (?://?\ ?)?                                   # bar-repeat sign, before its
      (?:\.?\[?\||:)(?:[|:\]]|\[\|)*(?:\ ?{_ENDING})?        # bar line
    | {_DECORATION} | \+[^+|\s]{{1,30}}\+
    | \(\d\d?(?::\d{{0,2}}){{0,2}}                  # tuplet
    | [zxZX\]][\d/]*                                # rest, or the end of a chord
    | >{{1,3}} | <{{1,3}} | \{{/? | \.[(-] | [^\s`]
    )""",
    re.VERBOSE,
)
_QUOTED = re.compile(r'"[^"]*"?|![^!|]{1,30}!|\+[^+|]{1,30}\+|\[[A-Za-z]:[^\]]*\]?')
_QUOTED_IN_BAR = re.compile(r'"[^"|]*"?')
_OPEN_CHORD_SYMBOL = re.compile(r'^"(?:[A-G][#b]?(?:m\d?|7)|[A-G][#b]?\ )?')
_PROSE = re.compile(r"[h-tw][a-z]|[a-z][h-tw]|^D\.[CS]\.")
TYPED_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
DYNAMIC = re.compile(r"p{1,4}|f{1,4}|m[pf]|sfz?")
OLD_CHORD = re.compile(r"(?:[\^_=]{0,2}[A-Ga-g][,']*[\d/]*){2,}")
SYMBOLS = {
    ".": "staccato", "~": "roll", "H": "fermata", "L": "accent", "M": "lowermordent", "O": "coda",
    "P": "uppermordent", "S": "segno", "T": "trill", "R": "roll",
}  # fmt: skip
PHRASE_ENDS = ("shortphrase", "mediumphrase", "longphrase")
HAIRPINS = {"<": "crescendo", ">": "diminuendo"} | {
    name: name for name in ("crescendo", "diminuendo")
}
MARKS = {
    name: int(mark)
    for mark, names in {
        Mark.STACCATO: "staccato",
        Mark.STACCATISSIMO: "wedge",
        Mark.TENUTO: "tenuto",
        Mark.ACCENT: "accent > emphasis",
        Mark.FERMATA: "fermata invertedfermata",
        Mark.TRILL: "trill trill(",
        Mark.TURN: "roll turn turnx",
        Mark.TURN | Mark.FROM_BELOW: "invertedturn invertedturnx",
        Mark.MORDENT: "uppermordent pralltriller",
        Mark.MORDENT | Mark.FROM_BELOW: "mordent lowermordent",
        Mark.ARPEGGIO: "arpeggio",
    }.items()
    for name in names.split()
}


def is_music(line: str) -> bool:
    """Tell a line of bars from words."""
    return "|" in line and not is_prose(line)


def is_prose(line: str) -> bool:
    """Words have letters that are neither notes nor usual decorations, and few bar lines."""
    if not _PROSE.search(line):
        return False
    bare = _QUOTED.sub("", line)
    return len(_PROSE.findall(bare)) > _STRAYS_PER_BAR * bare.count("|")


def count_notes(line: str) -> int:
    """Count the notes of a line that is not going to be read; words and fields have none."""
    if FIELD.match(line) or is_prose(line):
        return 0
    return sum(bool(token[2]) for token in TOKEN.findall(line))


def without_open_quotes(line: str) -> str:
    """Drop a quote that its bar does not close, with its chord symbol or its words."""

    def mended(found: re.Match[str]) -> str:
        if found[0].endswith('"') and len(found[0]) > 1:
            return found[0]
        return "" if is_prose(found[0][1:]) else _OPEN_CHORD_SYMBOL.sub("", found[0])

    return _QUOTED_IN_BAR.sub(mended, line)
