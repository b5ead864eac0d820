"""Find the music in folders, zip archives and tune books, in an order that never varies."""

import glob
import os
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from musicrules.collection.leftovers import report_leftovers
from musicrules.collection.listing import archive_files, folder_files, on_disk
from musicrules.collection.source import Source, numbered, storable
from musicrules.errors import MusicRulesError, failure
from musicrules.files.gate import note_inputs
from musicrules.files.places import is_wide, shared_start
from musicrules.formats.registry import (
    FORMAT_OF,
    FORMATS,
    MIDI_OPENING,
    MUSIC_SUFFIXES,
    TUNE_SUFFIXES,
    UNREAD,
    load,
)
from musicrules.formats.sources import Blob, Movement, MusicLike, holds_pieces, read_music
from musicrules.model.alignment import Alignment
from musicrules.tables import TABLE_SUFFIXES

Inputs = MusicLike | Iterable[MusicLike]
"""Paths of files, folders, archives or patterns, and music in memory: one, or several."""

_BOOK_OPENING_BYTES = 2**15
_NOT_MIDI = (".zip", ".txt", ".bak", ".mid~", *TABLE_SUFFIXES)
_LARGEST_UNNAMED = 2**21  # an hour of piano playing has less
_LIBRARIES = ("music21", "mido", "pretty_midi")


def as_list(inputs: Any) -> list[Any]:
    """Give a list of paths and objects, whether one was given or many."""
    # Streams and MIDI files can be iterated too, but each is one piece.
    libraries = {kind.__module__.partition(".")[0] for kind in type(inputs).__mro__}
    if "music21" in libraries and type(inputs).__name__ == "Opus":
        return list(inputs.scores)
    is_table = hasattr(inputs, "columns")
    single = isinstance(inputs, str | bytes) or is_table or not libraries.isdisjoint(_LIBRARIES)
    if single or not isinstance(inputs, Iterable):
        return [inputs]
    return [item for given in inputs for item in as_list(given)]


def find_sources(inputs: Inputs, suffixes: Collection[str] = TUNE_SUFFIXES) -> list[Source]:
    """List the pieces in paths and objects: in the order given, and by name within a folder.

    A path is a file, a folder, a zip archive, a pattern such as ``*.mid``, ``x.zip/member`` or
    ``file#KEY``. In folders and archives only files with these ``suffixes`` count. What is
    missing or unreadable is listed too, and fails when it is read.
    """
    given = as_list(inputs)
    if not given:
        raise MusicRulesError("no files were given")
    sources, seen = [], set()
    for item in given:
        is_path = isinstance(item, str | os.PathLike)
        for source in _at_path(os.fspath(item), suffixes) if is_path else [_from_object(item)]:
            place = source.path, source.member, source.tune and source.tune.key
            if not source.path or place not in seen:
                seen.add(place)
                sources.append(source)
    note_inputs(source.path for source in sources)
    return _named_apart(sources)


def find_again(source_file: str, file: str = "") -> Source:
    """Find the piece behind a row from its ``source_file`` and, for a book, its ``file``."""
    name, _, key = file.rpartition("#")
    if holds_pieces(name) and key.isdecimal():
        return find_sources(f"{source_file}#{key}", MUSIC_SUFFIXES)[0]
    sources = find_sources(source_file, MUSIC_SUFFIXES)
    in_book = (s for s in sources if s.tune and file.endswith(f"#{s.tune.key}"))
    missing = Source(file or source_file, problem="this tune is no longer in its book")
    return next(in_book, missing) if file and _key(sources[0]) else sources[0]


def _from_object(item: MusicLike) -> Source:
    try:
        music = read_music(item)
    except MusicRulesError as error:
        return Source(type(item).__name__, problem=failure("", error).error)
    name = music.performance.name if isinstance(music, Alignment) else music.name
    # No later run has the same stamp: an object may have changed in any way.
    return Source(PurePath(name).name or "music", stamp=os.urandom(8).hex(), music=music)


def _at_path(given: str, suffixes: Collection[str]) -> list[Source]:
    # Links stay as named. A Path would cost more than asking the disk.
    path = os.path.abspath(os.path.expanduser(given))  # noqa: PTH100, PTH111
    if os.path.isdir(path):  # noqa: PTH112 (it does not raise)
        found = _contents(folder_files(path), suffixes)
    elif os.path.lexists(path):
        file = on_disk(os.path.basename(path), path)  # noqa: PTH119
        found = _unpacked(_identified(file), suffixes)
    else:
        found = _within_file(Path(path), suffixes) or [
            source
            for match in sorted(glob.glob(path, recursive=True))  # noqa: PTH207
            for source in _at_path(match, suffixes)
        ]
        return found or [Source(storable(given), problem="no such file or folder")]
    nothing = f"no files of the right kind here (looked for {', '.join(suffixes)})"
    return found or [Source(storable(given), problem=nothing)]


def _within_file(path: Path, suffixes: Collection[str]) -> list[Source]:
    """Resolve ``book.abc#KEY``, ``sonata.mei#2`` and ``x.zip/member``."""
    book, _, key = path.name.rpartition("#")
    if holds_pieces(book) or book.lower().endswith(".txt"):
        found = _at_path(str(path.with_name(book)), suffixes)
        tunes = [source for source in found if _key(source)]
        if not tunes and holds_pieces(book):
            return [_movement(source, key) for source in found]
        missing = [Source(storable(path.name), problem="the book has no such tune")] * bool(tunes)
        return [source for source in tunes if source.tune and source.tune.key == key] or missing
    for archive in path.parents:
        if archive.suffix.lower() == ".zip" and archive.is_file():
            wanted = f"{path.relative_to(archive)}/".replace("\\", "/")
            members = archive_files(on_disk(archive.name, str(archive)))
            return _contents((m for m in members if f"{m.member}/".startswith(wanted)), suffixes)
    return []


def _key(source: Source) -> str:
    return source.tune.key if source.tune else ""


def _movement(score: Source, key: str) -> Source:
    try:
        movement = Movement(Blob(score.name, score.read_bytes()), key)
    except MusicRulesError as error:
        return replace(score, problem=failure("", error).error)
    return replace(score, file=f"{score.file}#{key}", tune=movement)


def _contents(files: Iterable[Source], suffixes: Collection[str]) -> list[Source]:
    """Keep the music among a folder's or an archive's files, and open the containers."""
    found, leftovers = [], []
    for source in map(_identified, sorted(files, key=lambda source: (source.file, source.path))):
        suffix = source.suffix
        if suffix in suffixes or suffix == ".zip" or not source.path or _splitter(source):
            found += _unpacked(source, suffixes)
        else:
            leftovers.append(source)
    report_leftovers(leftovers, suffixes)
    return found


def _identified(source: Source) -> Source:
    """Know a MIDI file by its first bytes, if its name does not tell, as with ``Op. 10``."""
    if source.suffix in FORMAT_OF or source.suffix in UNREAD or source.suffix in _NOT_MIDI:
        return source
    try:
        is_midi = source.size < _LARGEST_UNNAMED and MIDI_OPENING.match(source.read_bytes())
    except MusicRulesError:
        return source
    return replace(source, found_suffix=".mid") if is_midi else source


def _unpacked(source: Source, suffixes: Collection[str]) -> list[Source]:
    if splitter := _splitter(source):
        return _book_tunes(source, splitter)
    if source.problem or source.suffix != ".zip":
        return [source]
    if source.member:
        return [replace(source, problem="an archive within an archive; unpack the outer one")]
    return _contents(archive_files(source), suffixes)


def _splitter(source: Source) -> str:
    """Name the function that splits a book into its pieces; empty for any other file."""
    if (suffix := source.suffix) != ".txt":
        return known.splitter if (known := FORMAT_OF.get(suffix)) else ""
    try:
        opening = source.read_bytes()[:_BOOK_OPENING_BYTES]
    except MusicRulesError:
        return ""
    books = (book for book in FORMATS if book.text_opening)
    return next((book.splitter for book in books if re.search(book.text_opening, opening)), "")


def _book_tunes(book: Source, splitter: str) -> list[Source]:
    try:
        tunes = load(splitter)(book.read_bytes(), book.name)
    except MusicRulesError as error:
        return [replace(book, problem=failure("", error).error)]
    size = book.size // max(len(tunes), 1)
    found = [
        replace(book, file=book.file + f"#{t.key}" * bool(t.key), size=size, tune=t) for t in tunes
    ]
    return found or [replace(book, problem="no tunes in this book")]


def _named_apart(sources: list[Source]) -> list[Source]:
    """Where several inputs give the same name, name all files from a folder that holds them all."""
    if len({source.file for source in sources}) == len(sources):
        return sources
    folders = {PurePath(source.path).parent.parts for source in sources if source.path}
    shared = shared_start(min(folders, default=()), max(folders, default=()))
    files = [_name_below(source, shared) for source in sources]
    if is_wide(min(folders, default=())[:shared]):
        files = _shortened(files, sources)
    files = list(numbered(files))
    return [replace(source, file=file) for source, file in zip(sources, files, strict=True)]


def _shortened(files: list[str], sources: list[Source]) -> list[str]:
    """Keep no more of the user's folders above the paths given than tell the files apart."""
    for extra in range(1, max(file.count("/") for file in files)):
        short = [
            "/".join(file.split("/")[-(source.file.count("/") + 1 + extra) :])
            for file, source in zip(files, sources, strict=True)
        ]
        if len(set(short)) == len(set(files)):
            return short
    return files


def _name_below(source: Source, depth: int) -> str:
    if not source.path:
        return source.file
    file = "/".join(PurePath(source.source_file).parts[depth:])
    return unicodedata.normalize("NFC", f"{file}#{key}" if (key := _key(source)) else file)
