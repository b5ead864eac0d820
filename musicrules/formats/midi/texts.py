"""What a MIDI file says in words: its lyrics, and the markers for what MIDI has no event for.

A marker such as ``Metre: 2+2+3/8``, ``Metre: free``, ``Mode: dorian`` or ``Phrase: 2`` holds from
its tick on. ``Mode: none`` is a bare signature, and ``Phrase: 0`` lies between phrases.
"""

import re

import numpy as np

from musicrules.files.text import decode
from musicrules.model.score import FREE, Metre, additive_metre
from musicrules.model.sequence import LYRIC, Lyrics

Text = tuple[int, int, bytes]
"""Tick, track and the event's bytes."""

MARKER = re.compile(
    r"Metre: (?P<metre>free|\d{1,5}(?:\+\d{1,5})*+/\d{1,5})"
    r"|Mode: (?P<mode>.{1,100})|Phrase: (?P<phrase>\d{1,7})"
)
_LINE_STARTS = "/\\"


def spell_metre(metre: Metre) -> str:
    return f"{metre.grouping or metre.beats}/{metre.unit}" if metre.beats else "free"


def read_metre(text: str) -> Metre:
    if text == "free":
        return FREE
    groups, unit = text.split("/")
    return additive_metre([(int(group), int(unit)) for group in groups.split("+")])


def read_lyrics(lyric_events: list[Text], text_events: list[Text]) -> Lyrics:
    """Give the syllables. A karaoke file has them as plain text, after a line that starts ``@K``.

    Files mark either where a word goes on, with a hyphen, or where it ends, with a space.
    """
    if not lyric_events and any(text.startswith(b"@K") for _, _, text in text_events):
        lyric_events = [event for event in text_events if not event[2].startswith(b"@")]
    if not lyric_events:
        return np.empty(0, LYRIC)
    # A syllable is too short to show its encoding, so all are decoded together.
    texts = decode(b"\0".join(text.replace(b"\0", b"") for _, _, text in lyric_events)).split("\0")
    by_spaces = any(text != text.strip(" ") for text in texts)
    rows = []
    for (tick, track, _), text, after in zip(lyric_events, texts, [*texts[1:], ""], strict=False):
        syllable = text.strip().lstrip(_LINE_STARTS).strip()
        ends = text[-1:].isspace() or not after[:1].strip() or after[0] in _LINE_STARTS
        if syllable.strip("-_"):
            goes_on = by_spaces and not ends and not syllable.endswith("-")
            rows.append((tick, track, syllable + "-" * goes_on))
    return np.array(sorted(rows, key=lambda row: row[0]), LYRIC)
