"""Choose the reader for a path, an archive member or another library's object."""

import io
import os
import sys
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, TypeAlias, Union

from musicrules.errors import MAX_FILE_BYTES, ReadError, some
from musicrules.files.gate import note_inputs
from musicrules.formats.registry import FORMAT_OF, MIDI_OPENING, advice_for, content_of, load
from musicrules.model.alignment import Alignment
from musicrules.model.movements import movement_of
from musicrules.model.performance import Performance
from musicrules.model.score import Score
from musicrules.model.sequence import MidiSequence

if TYPE_CHECKING:
    from mido import MidiFile
    from music21.stream import Stream
    from pretty_midi import PrettyMIDI

Music = MidiSequence | Performance | Score | Alignment


@dataclass(frozen=True)
class Blob:
    """The bytes of a file or archive member, and the name whose extension gives its format."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Movement:
    """The movement ``key`` of a score, as a ``BookPiece``."""

    file: Blob
    key: str
    title: str = ""

    def read(self) -> Score:
        return movement_of(read_score(self.file), self.key)


MusicLike: TypeAlias = Union[str, os.PathLike[str], "Stream", "MidiFile", "PrettyMIDI", Music, Blob]
"""What may be passed as one piece of music: a path, another library's object, or one of ours."""


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """Read a whole file, within the size limit."""
    note_inputs([path])
    try:
        with io.FileIO(path) as opened:  # a Path and a buffer take longer than reading a tune
            if os.fstat(opened.fileno()).st_size > MAX_FILE_BYTES:
                raise ReadError(str(path), f"larger than the limit of {MAX_FILE_BYTES >> 20} MB")
            return opened.read()
    except OSError as error:
        raise ReadError(str(path), (error.strerror or str(error)).lower()) from None


def read_music(source: MusicLike) -> Music:
    """Read a path, a :class:`Blob`, or a music21, mido or pretty_midi object as what it is.

    ``file#key`` is one piece of a book, or one movement of a score.
    """
    if isinstance(source, Music):
        return source
    if isinstance(source, str | os.PathLike):
        file, _, key = str(source).rpartition("#")
        if holds_pieces(file) and key and not os.path.lexists(source):
            return _read_piece(Blob(file, read_bytes(file)), key)
        source = Blob(str(source), read_bytes(source))
    if not isinstance(source, Blob):
        return _read_object(source)
    suffix = os.path.splitext(source.name)[1].lower()  # noqa: PTH122 (for speed)
    if suffix not in FORMAT_OF and MIDI_OPENING.match(source.data):
        suffix = ".mid"
    if suffix not in FORMAT_OF:
        raise ReadError(source.name, advice_for(suffix))
    return load(FORMAT_OF[suffix].reader)(source.data, source.name)


def read_score(source: MusicLike) -> Score:
    """Read notation, a quantised MIDI file, or the score within a match file."""
    music = read_music(source)
    if isinstance(music, MidiSequence):
        return load("midi.score:sequence_to_score")(music)
    if isinstance(music, Performance):
        raise ReadError(music.name, "this is a recording, and a score is needed")
    return music.score if isinstance(music, Alignment) else music


def read_performance(source: MusicLike) -> Performance:
    """Read MIDI, a CEUS recording, or the performance within a match file."""
    music = read_music(source)
    if isinstance(music, MidiSequence):
        return music.to_performance()
    if isinstance(music, Score):
        raise ReadError(music.name, "this is a score, and a recording is needed")
    return music.performance if isinstance(music, Alignment) else music


def holds_pieces(file: str) -> bool:
    """Tell whether ``#key`` after this file's name would choose a piece or a movement."""
    return content_of(PurePath(file).suffix) == "notation"


def _read_piece(file: Blob, key: str) -> Score:
    splitter = FORMAT_OF[PurePath(file.name).suffix.lower()].splitter
    pieces = (
        {piece.key: piece for piece in load(splitter)(file.data, file.name)} if splitter else {}
    )
    if key in pieces:
        return pieces[key].read()
    if any(pieces):
        raise ReadError(file.name, f"there is no piece {key}: the file has {some(list(pieces))}")
    return Movement(file, key).read()


def _is_instance(source: Any, module: str, name: str) -> bool:
    """Check a type without the cost of importing a library that the user has not loaded."""
    return module in sys.modules and isinstance(source, getattr(sys.modules[module], name))


def _read_object(source: Any) -> Music:
    if _is_instance(source, "music21.stream", "Stream"):
        return load("streams:stream_to_score")(source)
    saved = io.BytesIO()
    if _is_instance(source, "mido", "MidiFile"):
        source.save(file=saved)
    elif _is_instance(source, "pretty_midi", "PrettyMIDI"):
        source.write(saved)
    else:
        cause = "give a path, a music21 stream, a mido MidiFile or a PrettyMIDI object"
        raise ReadError(type(source).__name__, cause)
    name = getattr(source, "filename", None) or type(source).__name__
    return load("midi.reader:read_midi")(saved.getvalue(), str(name))
