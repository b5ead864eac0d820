"""Read an alignment table: one of ours, or ASAP's ``note_alignment.tsv``."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from musicrules.alignment.edited import LinkList
from musicrules.collection.user_tables import whole_number
from musicrules.errors import ReadError, some, warn
from musicrules.files.atomic import PathLike
from musicrules.files.places import Places
from musicrules.model.alignment import Link
from musicrules.tables import EMPTY_SIGNS
from musicrules.tables.cells import Sheet, column_key
from musicrules.tables.io import load_sheet, long_header
from musicrules.tables.values import typed_column

_OURS = ("kind", "score_id", "pitch", "onset_sec")
_ASAP = ("xml_id", "midi_id", "pitch", "onset")
_KINDS = {kind.name.lower(): kind for kind in Link}


def _are_of_alignment(columns: Iterable[str]) -> bool:
    return any(map(set(columns).issuperset, (_OURS, _ASAP)))


class AlignmentTable:
    """A table that may be an alignment. Messages call it ``name``."""

    def __init__(self, path: PathLike, name: str) -> None:
        self._path, self._name = Path(path), name
        try:
            header = long_header(path)  # a long table of something else need not be read
            is_other = header and not _are_of_alignment(map(column_key, header))
            sheet = Sheet(name, pa.table({}), ()) if is_other else load_sheet(path)
        except ReadError as error:
            raise ReadError(name, error.cause, error.place) from None
        self._sheet = replace(sheet, name=name)
        names = map(column_key, sheet.table.column_names)
        self._cells = dict(zip(names, sheet.table.columns, strict=True))
        self._is_ours = self._cells.keys() >= set(_OURS)
        self.is_alignment = _are_of_alignment(self._cells)

    def stated_file(self, column: str) -> str:
        """Give the path in ``source_file`` or ``score_file``; empty if the table has none."""
        stated = next(filter(None, self._texts(column)), "")
        return stated and Places(self._path.resolve().parent).found(stated)

    def links(self) -> LinkList:
        if not self.is_alignment:
            cause = f"an alignment needs the columns {', '.join(_OURS)}, or ASAP's"
            raise ReadError(self._name, f"{cause} {', '.join(_ASAP)}")
        ids = self._texts("score_id" if self._is_ours else "xml_id")
        onsets = self._numbers("onset_sec" if self._is_ours else "onset")
        return LinkList(
            name=self._name,
            row=np.array(self._sheet.rows),
            kind=self._our_kinds(ids, onsets) if self._is_ours else self._asap_kinds(ids, onsets),
            score_id=[whole_number(text) for text in ids],
            turn=np.nan_to_num(self._numbers("pass", 10**5)).astype(np.int64),
            pitch=self._numbers("pitch", 127),
            onset_sec=onsets,
            offset_sec=self._numbers("offset_sec"),
            onset_quarter=self._numbers("onset_quarter"),
            confidence=self._numbers("confidence", 1),
        )

    def _our_kinds(self, ids: list[str], onsets: np.ndarray) -> np.ndarray:
        """A row that lacks one of its two notes is no match, whatever it says."""
        words = [word.lower() or "match" for word in self._texts("kind")]
        for row, word in zip(self._sheet.rows, words, strict=True):
            if word not in _KINDS:
                cause = f"kind must be one of {', '.join(_KINDS)}, not {word!r}"
                raise ReadError(self._name, cause, f"row {row}")
        kinds = np.array([_KINDS[word] for word in words], np.int8)
        named, struck = np.array(list(map(bool, ids)), bool), ~np.isnan(onsets)
        if (both := named & struck & np.isin(kinds, (Link.INSERTION, Link.DELETION))).any():
            rows = some([str(row) for row in np.array(self._sheet.rows)[both]])
            warn(f"{self._name}: these rows name two notes, but their kind is not match: {rows}")
        return np.select([~named, ~struck], [Link.INSERTION, Link.DELETION], kinds)

    def _asap_kinds(self, ids: list[str], onsets: np.ndarray) -> np.ndarray:
        inserted = [text.lower() in ("insertion", "") for text in ids]
        deleted = [text.lower() == "deletion" for text in self._texts("midi_id")]
        cases = [np.array(inserted, bool), np.array(deleted, bool) | np.isnan(onsets)]
        return np.select(cases, [Link.INSERTION, Link.DELETION], Link.MATCH)

    def _texts(self, column: str) -> list[str]:
        if column not in self._cells:
            return [""] * len(self._sheet.rows)
        cells = typed_column(self._cells[column].combine_chunks(), "text", column, self._sheet)
        return ["" if cell in EMPTY_SIGNS else cell or "" for cell in cells.to_pylist()]

    def _numbers(self, column: str, most: float = 1e9) -> np.ndarray:
        if column not in self._cells:
            return np.full(len(self._sheet.rows), np.nan)
        cells = typed_column(self._cells[column].combine_chunks(), "numeric", column, self._sheet)
        numbers = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        for at in np.flatnonzero((numbers < 0) | (numbers > most))[:1]:
            cause = f"{column} must be from 0 to {most:,.0f}, not {numbers[at]:g}"
            raise ReadError(self._name, cause, f"row {self._sheet.rows[at]}")
        return numbers
