"""One piece of a collection: a file, a member of a zip archive, a tune in a book or an object."""

import os
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from musicrules.errors import ReadError
from musicrules.files.archives import unpack
from musicrules.formats.registry import BookPiece, Content, content_of
from musicrules.formats.sources import Blob, Music, read_bytes, read_music


@dataclass(frozen=True, slots=True)
class Source:
    """Where to find one piece.

    Attributes
    ----------
    file
        Its name in tables: relative to the folder given, and unique in a run.
    path, member
        The absolute path on disk and, in an archive, the member's name.
    entry
        The member's position in the archive's index, where two may have one name.
    size, stamp
        Its bytes, as a guide to the work, and a mark that changes whenever the file does.
    tune, music
        The tune of a book, or the music itself if it was given as an object.
    found_suffix
        The extension that its content calls for, if its name lacks it.
    problem
        Why it cannot be read, if that is known already.
    """

    file: str
    path: str = ""
    member: str = ""
    size: int = 0
    stamp: str = ""
    tune: BookPiece | None = None
    music: Music | None = None
    problem: str = ""
    entry: int = 0
    found_suffix: str = ""

    @property
    def source_file(self) -> str:
        """The absolute path, through any archive; empty for an object."""
        return storable(f"{self.path}/{self.member}" if self.member else self.path)

    @property
    def suffix(self) -> str:
        own = os.path.splitext(self.member or self.path)[1]  # noqa: PTH122 (for speed)
        return self.found_suffix or own.lower()

    @property
    def name(self) -> str:
        """What readers call it. Their messages get stored, so it names no folder above ``file``."""
        return self.file if self.file.lower().endswith(self.suffix) else self.file + self.suffix

    @property
    def holds(self) -> Content | None:
        return content_of(self.suffix)

    @property
    def folder(self) -> str:
        """The name of the folder, or else the archive, that holds it."""
        *_, holder, _ = ["", *self.source_file.replace("\\", "/").split("/")]
        return holder[: -len(".zip")] if self.member and holder.lower().endswith(".zip") else holder

    def read(self) -> Music:
        if self.music is not None:
            return self.music
        if self.tune is not None:
            return self.tune.read()
        return read_music(Blob(self.name, self.read_bytes()))

    def read_bytes(self) -> bytes:
        if self.problem:
            raise ReadError(self.file, self.problem)
        if not self.member:
            return read_bytes(self.path)
        try:
            archive = open_archive(self.path, self.stamp)
            return unpack(archive, archive.filelist[self.entry], self.file)
        except ReadError:
            raise
        except Exception as error:  # each of zipfile's decompressors has its own errors
            cause = "it needs a password" if "password" in str(error) else error
            raise ReadError(self.file, f"cannot be unpacked: {cause}") from None


@lru_cache(maxsize=2)
def open_archive(path: str, stamp: str) -> zipfile.ZipFile:
    """Keep an archive open, since reading its index takes longer than reading a member."""
    try:  # macOS and Linux write names in UTF-8 without the flag that says so
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def storable(name: str) -> str:
    """Replace the bytes of a file name that are not UTF-8, which no table can hold."""
    return (
        name if name.isascii() else name.encode(errors="surrogateescape").decode(errors="replace")
    )


def numbered(names: Iterable[str]) -> Iterator[str]:
    """Tell namesakes apart.

    Examples
    --------
    >>> list(numbered(["a", "b", "a"]))
    ['a', 'b', 'a (2)']
    """
    counts: Counter[str] = Counter()
    for name in names:
        counts[name] += 1
        yield name if counts[name] == 1 else f"{name} ({counts[name]})"
