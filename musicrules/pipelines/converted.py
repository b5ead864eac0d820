"""A converted tune: its file, and its row in the account of a folder."""

from pathlib import Path
from typing import NamedTuple

from musicrules.folk.melody import CLEAN_MARK

ACCOUNT = "converted.csv"
COLUMNS = ("file", "source", "title", "origin", "type", "notes", "repairs")


class Conversion(NamedTuple):
    file: str
    midi: bytes
    account: dict[str, str | int | None]


def is_converted(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return CLEAN_MARK.encode() in file.read(100)
