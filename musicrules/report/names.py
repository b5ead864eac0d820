"""Pieces as a musician would name them.

A piece goes by the columns ``title`` and ``movement``, or else by its score's catalogue number or
title and its movement. The file's name stands in where that would not tell two pieces apart, and
the folders' names for a score that is called ``score`` or ``xml_score``.
"""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd

from musicrules.collection.performances import SCORE_STEMS
from musicrules.formats.registry import MUSIC_SUFFIXES
from musicrules.report.originals import cell, header_of

_CATALOGUES = {"op": "op.", "opus": "op.", "no": "no.", "nr": "no.", "bwv": "BWV"}
_CATALOGUES |= {"k": "K.", "kv": "K.", "K": "K.", "D": "D.", "S": "S."}
_NUMBERED = re.compile(r"\b((?i:opus|op|no|nr|bwv|kv)|[KDS])\.? ?(?=\d)")
_APOSTROPHE = r"(?<=[a-z]{2})_(?=(s|ll)_[a-z])"
_MOVEMENTS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")


class Name(NamedTuple):
    """What tells a piece from the others, and its title if that is not part of it."""

    short: str
    title: str = ""


def tidy(name: str) -> str:
    """Make words of a file's or a folder's name.

    Examples
    --------
    >>> tidy("Chopin/Etudes_op_25/1"), tidy("kv280_2"), tidy("the_pure_drop.mid")
    ('Chopin, Etudes op. 25 no. 1', 'K. 280, 2', 'The pure drop')
    """
    file, mark, key = name.partition("#")
    if (suffix := PurePath(file).suffix).lower() in MUSIC_SUFFIXES:
        file = file.removesuffix(suffix)
    file = re.sub(r"/(?=\d\d?$)", " no. ", file)
    file = re.sub(r"/(\d+)-(\d)$", lambda found: f" {found[1]}, {_movement(found[2])}", file)
    words = re.sub(r"(?<=\d)_(?=\d\d?$)|/", ", ", re.sub(_APOSTROPHE, "'", file)).replace("_", " ")
    words = _NUMBERED.sub(lambda n: f"{_CATALOGUES.get(n[1]) or _CATALOGUES[n[1].lower()]} ", words)
    return " ".join(f"{words[:1].upper()}{words[1:]} {mark}{key}".split()) or name


def work_names(firsts: pd.DataFrame, works: list[str]) -> dict[str, Name]:
    """Name the works, of each of which ``firsts`` has a row. No two get one name."""
    wanted = ["title", "movement", "composer", "score_file"]
    rows = firsts.reindex(columns=wanted).astype(object).to_dict("records")
    is_mixed = len({cell(row, "composer") for row in rows}) > 1
    names = {}
    for work, row in zip(works, rows, strict=True):
        composer = _surname(cell(row, "composer")) if is_mixed else ""
        choices = (_stated(row) or Name(tidy(work)), Name(tidy(work)))
        names[work] = [*(_by(composer, name) for name in choices), Name(work)]
    taken = Counter(short for own in names.values() for short in {name.short for name in own})
    return {
        work: next((name for name in own if taken[name.short] == 1), own[-1])
        for work, own in names.items()
    }


def _stated(row: Mapping[Any, Any]) -> Name | None:
    """A score that is called "score" was named by its folders, and its heading often by nobody."""
    if title := cell(row, "title"):
        return Name(
            _joined(title if " " in title else tidy(title), _movement(cell(row, "movement")))
        )
    score = cell(row, "score_file")
    if PurePath(score).stem.lower() in SCORE_STEMS or "#" in PurePath(score).name:
        return None
    header = header_of(score)
    title, catalogue = header.get("title", ""), tidy(header.get("catalogue", ""))
    number = re.sub(r"^(?=\d)", "no. ", header.get("number", ""))
    place = _joined(number, _movement(header.get("movement_number", "")))
    if catalogue[:1].isalpha():
        return Name(_joined(catalogue, place), title)
    return Name(_joined(title, catalogue, place)) if title else None


def _movement(stated: str) -> str:
    number = int(stated) if re.fullmatch(r"[0-9]{1,2}", stated := stated.removesuffix(".0")) else 0
    return _MOVEMENTS[number - 1] if 0 < number <= len(_MOVEMENTS) else stated


def _surname(composer: str) -> str:
    """Of "Mozart, W. A." as of "W. A. Mozart (1756-1791)"."""
    return ["", *re.split(r"[,(]", composer)[0].split()][-1]


def _by(composer: str, name: Name) -> Name:
    is_said = composer.casefold() in name.short.casefold()
    return name if is_said else name._replace(short=_joined(composer, name.short))


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
