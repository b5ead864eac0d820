"""Every format that is read: its extensions, its reader and what it holds.

Readers are named here and loaded on first use, so that a help text costs nothing.
"""

import re
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

if TYPE_CHECKING:
    from musicrules.model.score import Score

Content = Literal["notation", "sequence", "recording", "match"]
"""What a file holds. A sequence, as in MIDI, may be a recording or, if quantised, a score."""


class BookPiece(Protocol):
    """One piece of a file that holds several, not yet parsed. Users call it ``file#key``.

    The key is empty if the file holds nothing else, and the piece then goes by the file's name.
    """

    @property
    def key(self) -> str: ...
    @property
    def title(self) -> str: ...
    def read(self) -> "Score": ...


class Format(NamedTuple):
    """A file format. Its functions are named as ``module:function`` within this package.

    Attributes
    ----------
    name, suffixes, holds
        What users call it, its extensions in lower case, and what its files hold.
    reader
        Takes a file's bytes and name. Returns a Score, MidiSequence, Performance or Alignment.
    joinable
        Whether a match file's notes can be looked up in it.
    splitter
        If a file is a book of pieces: takes its bytes and name, and lists its ``BookPiece``.
    text_opening
        A pattern that tells such a book when it was saved as ``.txt``, as browsers often do.
    """

    name: str
    suffixes: tuple[str, ...]
    holds: Content
    reader: str
    joinable: bool = False
    splitter: str = ""
    text_opening: bytes = b""


_ABC_HEADER = rb"(?:^|[\r\n]|\xbf)X: *\d+\s+(?:[A-Z%][^\r\n]*+\s++){0,40}?K:"

MIDI_OPENING = re.compile(rb"MThd\0|RIFF....RMID", re.DOTALL)
"""Tells a MIDI file that has no extension."""

FORMATS = (
    Format("MIDI", (".mid", ".midi", ".smf", ".rmi", ".kar"), "sequence", "midi.reader:read_midi"),
    Format(
        "MusicXML",
        (".musicxml", ".xml", ".mxl"),
        "notation",
        "musicxml.reader:read_musicxml",
        joinable=True,
    ),
    Format("MEI", (".mei",), "notation", "mei.reader:read_mei", joinable=True),
    Format(
        "kern",
        (".krn", ".kern"),
        "notation",
        "kern.book:read_kern",
        joinable=True,
        splitter="kern.book:split_book",
    ),
    Format(
        "ABC",
        (".abc",),
        "notation",
        "abc.book:read_abc",
        splitter="abc.book:split_book",
        text_opening=_ABC_HEADER,
    ),
    Format("CEUS", (".boe",), "recording", "ceus:read_ceus"),
    Format("match", (".match",), "match", "match.reader:read_match"),
)
"""Of one score in several formats the earliest is used, so those whose notes have ids lead."""

_NOT_READ = {
    ".mscz .mscx": "a MuseScore file; in MuseScore, choose File > Export and save it as MusicXML",
    ".sib": "a Sibelius file; in Sibelius, choose File > Export > MusicXML",
    ".mus .musx": "a Finale file; in Finale, choose File > Export > MusicXML",
    ".dorico .cap .capx .nwc .nwctxt .enc .ove .gp .gp3 .gp4 .gp5 .gpx .ptb .tef": (
        "a notation program's own file; open it there and export it as MusicXML"
    ),
    ".ly": "a LilyPond source; give it a \\midi block, and use the MIDI file that LilyPond writes",
    ".wav .mp3 .flac .ogg .oga .opus .m4a .aac .aif .aiff .wma": (
        "audio, which holds no notes; transcribe it to MIDI first, with a program made for that"
    ),
    ".pdf .png .jpg .jpeg .tif .tiff": (
        "a picture of a page; turn it into MusicXML first, with a program such as Audiveris"
    ),
    ".rar .7z .tar .tgz .gz .bz2 .xz": "an archive other than zip; unpack it first",
}
UNREAD = {suffix: advice for suffixes, advice in _NOT_READ.items() for suffix in suffixes.split()}
"""For each extension that people have music in and that is not read: what it is, and what to do."""

FORMAT_OF = {suffix: known for known in FORMATS for suffix in known.suffixes}
MUSIC_SUFFIXES = tuple(FORMAT_OF)
TUNE_CONTENTS: tuple[Content, ...] = ("notation", "sequence")
TUNE_SUFFIXES = tuple(suffix for suffix in FORMAT_OF if FORMAT_OF[suffix].holds in TUNE_CONTENTS)


def content_of(suffix: str) -> Content | None:
    """Say what files with this extension hold; None if they are no music."""
    known = FORMAT_OF.get(suffix.lower())
    return known.holds if known else None


def advice_for(suffix: str) -> str:
    """Say why files with this extension are not read, and what to do."""
    unknown = f"not a known kind of music file ({', '.join(FORMAT_OF)})"
    return f"this is {UNREAD[suffix.lower()]}" if suffix.lower() in UNREAD else unknown


def format_names(*contents: Content) -> str:
    """List the formats that hold any of these, for a help text.

    Examples
    --------
    >>> format_names("recording", "match")
    'CEUS or match'
    """
    *others, last = (known.name for known in FORMATS if known.holds in contents)
    return f"{', '.join(others)} or {last}" if others else last


@cache
def load(function: str) -> Any:
    """Import a reader or a splitter."""
    return resolve_name(f"{__package__}.{function}")
