"""What a score says of itself, read without its music: what it is, and whose edition."""

import re
from pathlib import PurePath

from lxml import etree

from musicrules.formats.kern.book import split_book
from musicrules.formats.musicxml.reader import packed_score
from musicrules.formats.registry import FORMAT_OF
from musicrules.formats.sources import Blob, read_score
from musicrules.formats.xml import parse_xml

_FIELDS = {
    "title": ("work-title movement-title titleStmt/title", "otl title"),
    "catalogue": ("work-number", "sct ops"),
    "number": ("", "onm"),
    "movement_number": ("movement-number", "omv"),
    "source": ("identification/source sourceDesc//title", "yor sms book source"),
    "editor": ("encoder titleStmt//editor", "eed enc transcription"),
    "rights": ("rights availability", "yem yec"),
}
"""For each field its paths in MusicXML and MEI, then its keys in kern's and ABC's metadata."""
_MUSIC_BEGINS = re.compile(rb"<part-list[\s>]|<music[\s>]")


def read_header(file: Blob) -> dict[str, str]:
    """Give those that a score states of the fields above. Of a book, its first piece's are given.

    Examples
    --------
    >>> read_header(Blob("a.krn", b"!!!OTL: Sonata\\n!!!OMV: 2\\n**kern\\n4c\\n*-"))
    {'title': 'Sonata', 'movement_number': '2'}
    """
    known = FORMAT_OF.get(PurePath(file.name).suffix.lower())
    if known is None or known.holds != "notation":
        return {}
    if known.name in ("MusicXML", "MEI"):
        root = _xml_head(file)
        found = {name: _texts(root, paths.split()) for name, (paths, _) in _FIELDS.items()}
    else:
        piece = split_book(file.data, file.name)[0] if known.name == "kern" else read_score(file)
        found = {
            name: [re.sub("<sup>.*?</sup>", "", piece.metadata.get(k, "")) for k in keys.split()]
            for name, (_, keys) in _FIELDS.items()
        }
    firsts = {name: next(filter(str.strip, texts), "") for name, texts in found.items()}
    return {name: " ".join(text.split()) for name, text in firsts.items() if text}


def _xml_head(file: Blob) -> etree._Element:
    data = packed_score(file.data, file.name) if file.data.startswith(b"PK") else file.data
    if music := _MUSIC_BEGINS.search(data):
        root = re.search(rb"<(score-\w+|mei)[\s>]", data[: music.start()])
        data = data[: music.start()] + b"</%s>" % root[1] if root else data
    return parse_xml(data, file.name)


def _texts(root: etree._Element, paths: list[str]) -> list[str]:
    anywhere = (".//" + re.sub(r"([\w-]+)", r"{*}\1", path) for path in paths)
    return [
        " ".join(map(str, each.itertext())) for path in anywhere for each in root.iterfind(path)
    ]
