"""Limits on what a packed file unpacks to, checked before it is unpacked."""

import zipfile

from musicrules.errors import MAX_FILE_BYTES, ReadError

_SMALL_BYTES = 2**24
_MAX_PACKING = 200  # the tightest real scores, MusicXML in UTF-16, shrink to a sixtieth


def unpack(archive: zipfile.ZipFile, member: str | zipfile.ZipInfo, name: str) -> bytes:
    """Read a member of a zip archive, unless it is too large or packed tighter than any music."""
    entry = archive.getinfo(member) if isinstance(member, str) else member
    size = entry.file_size
    if size > MAX_FILE_BYTES:
        raise ReadError(name, f"unpacks to more than the limit of {MAX_FILE_BYTES >> 20} MB")
    if size > max(_SMALL_BYTES, _MAX_PACKING * entry.compress_size):
        cause = f"unpacks to {size >> 20} MB, more than the limit of {_MAX_PACKING} times its size"
        raise ReadError(name, cause)
    with archive.open(entry) as stream:
        return stream.read(size)
