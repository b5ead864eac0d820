"""Each tune's label: from its folder, from a field of its header, or from a metadata table."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Any

from musicrules.collection.source import Source
from musicrules.collection.user_tables import TableLike, UserTable, whole_number
from musicrules.errors import MusicRulesError, require_whole, some, warn
from musicrules.files.places import shared_start
from musicrules.formats.registry import MUSIC_SUFFIXES
from musicrules.tables.cells import bare_key, column_key

FILE_HEADERS = ("file", "filename", "file_name", "path", "file_path", "midi", "midi_file")
LABEL_HEADERS = ("label", "class", "region", "category", "country", "origin", "genre", "type")
_TUNE_NUMBER_HEADERS = ("x", "x:", "tune_number")
_BETWEEN_LEVELS = re.compile(r"[,;>|]")
_BETWEEN_GENRES = re.compile(r"[,;/|]")
_NONE_OF_THEM = "other"
_FIELD_NAMES = {"rhythm": "type", "key": "k", "meter": "m", "metre": "m"}


class Labels:
    """Gives tunes their labels and metadata.

    Parameters
    ----------
    sources
        All the tunes, so that a row that would fit several of them is given to none by mistake.
    labels
        A table, as a path or a DataFrame, with a column that names each file.
    label_column
        That table's column of labels. By default the first of ``LABEL_HEADERS`` that it has, or
        its only other column.
    label_field
        A field of the tunes' headers: ``origin`` (ABC's ``O``), ``type`` (``R``) and so on.
    label_level
        The folder at this depth below the path given, from 1, rather than the tune's own. Of a
        field or a cell, the part at this place in its list.
    label_among
        The classes to look for in a label that lists several, in the order of preference.
    min_class_size
        The fewest tunes that keep their label.

    Attributes
    ----------
    field
        The key in a tune's metadata that holds its label, if the header gives it.
    table
        The metadata table, if there is one.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        labels: TableLike | None = None,
        label_field: str | None = None,
        label_column: str | None = None,
        label_level: int | None = None,
        label_among: str | Sequence[str] | None = None,
        min_class_size: int | None = None,
    ) -> None:
        if labels is not None and label_field is not None:
            raise MusicRulesError("take labels from one place: a table or a field")
        if min_class_size is not None:
            require_whole("the least class size", min_class_size, 1)
        if label_column is not None and labels is None:
            raise MusicRulesError("a label column needs a table of labels (--labels)")
        if label_level is not None and label_level < 1:
            raise MusicRulesError("the label level counts from 1")
        field = label_field and label_field.strip("!: ").lower()
        self.field = field and _FIELD_NAMES.get(field, field)
        self.table: UserTable | None = None
        self.unlabelled: list[str] = []
        self.unused_rows: list[str] = []
        self._level = label_level
        among = _BETWEEN_GENRES.split(label_among) if isinstance(label_among, str) else label_among
        self._among = {_genre_key(name): name.strip() for name in among or () if name.strip()}
        self._least_size = min_class_size or 1
        self._small: list[str] = []
        self._unseen: list[str] = []
        self._rows: dict[str, int] = {}
        self._spellings: dict[str, str] = {}
        self._respelt: dict[str, None] = {}
        self._second_rows: dict[str, None] = {}
        if labels is not None:
            self._use_table(labels, label_column, sources)

    def assign(self, tunes: Iterable[tuple[Source, str | None]]) -> list[str | None]:
        """Label all the tunes, each given with what its header has under :attr:`field`."""
        labels = [self._label(source, stated) for source, stated in tunes]
        if self._among:
            labels = [label and self._preferred(label) for label in labels]
        sizes = Counter(filter(None, labels))
        self._unseen = [name for name in self._among.values() if name not in sizes]
        small = {label: size for label, size in sizes.most_common() if size < self._least_size}
        self._small = [f"{label} ({size})" for label, size in small.items()]
        return [None if label in small else label for label in labels]

    def _preferred(self, label: str) -> str:
        named = set(map(_genre_key, _BETWEEN_GENRES.split(label)))
        return next((name for key, name in self._among.items() if key in named), _NONE_OF_THEM)

    def _label(self, source: Source, stated: str | None) -> str | None:
        if self.table:
            position = self._rows.get(source.file)
            stated = None if position is None else self.table.cells[self._label_column][position]
        elif not self.field:
            folders = source.file.split("/")[:-1][: self._level] if self._level else []
            folder = re.sub(r"(?i)\.zip$", "", folders[-1]) if folders else source.folder
            return unicodedata.normalize("NFC", folder) or None
        if stated and self._level:
            levels = [part.strip() for part in _BETWEEN_LEVELS.split(stated)]
            stated = levels[self._level - 1] if self._level <= len(levels) else None
        if not stated:
            self.unlabelled.append(source.file)
            return None
        label = self._spellings.setdefault(_label_key(stated), stated)
        if label != stated:
            self._respelt[f"{stated!r} as {label!r}"] = None
        return label

    def metadata(self, sources: Sequence[Source]) -> dict[str, Any]:
        """Give the metadata table's other columns for these tunes, as Arrow arrays."""
        if not self.table:
            return {}
        positions = [self._rows.get(source.file) for source in sources]
        return self.table.metadata(positions, without=(self._file_column, self._label_column))

    def report(self) -> None:
        """Warn of the tunes that got no label and of the rows that name no file."""
        where = f"in {self.table.name}" if self.table else f"in their field {self.field!r}"
        level = f"at level {self._level} " if self._level else ""
        for names, account in (
            (self.unlabelled, f"tunes with no label {level}{where}"),
            (self._small, f"classes of under {self._least_size} tunes, now without a label"),
            (self._unseen, "classes asked for that no tune gets"),
            (self.unused_rows, f"rows {where} that match no file"),
            (list(self._second_rows), f"rows {where} left out, as their files have earlier ones"),
            (list(self._respelt), "labels read in their usual spelling"),
        ):
            if names:
                warn(f"{account} ({len(names):,}): {some(names, 10)}")

    def _use_table(
        self, labels: TableLike, label_column: str | None, sources: Sequence[Source]
    ) -> None:
        table = self.table = UserTable(labels, "the table of labels")
        index = _NameIndex(sources)
        named_above = [bool(index.find(header)) for header in table.headers]
        if any(named_above) and not table.first_of(FILE_HEADERS + LABEL_HEADERS):
            table = self.table = table.with_header(_missing_header(named_above))
        fits = {
            column: sum(bool(cell and index.find(cell)) for cell in cells[:200])
            for column, cells in table.cells.items()
        }
        stated = table.first_of(FILE_HEADERS)
        self._file_column = stated or max(fits, key=fits.__getitem__)
        number_column = table.first_of(_TUNE_NUMBER_HEADERS) if index.has_books else None
        others = [name for name in table.cells if name not in (self._file_column, number_column)]
        chosen = table.find(label_column) if label_column else table.first_of(LABEL_HEADERS)
        if chosen is None and len(others) != 1:
            choice = f"name one of {some(others, 8)} with --label-column" if others else "add one"
            raise MusicRulesError(f"{table.name}: no column is called 'label'; {choice}")
        self._label_column = chosen or others[0]
        if not label_column and len(others) > 1 and not table.first_of(("label",)):
            warn(f"labels are from the column {chosen!r}; --label-column names another")
        self._match_rows(table, index, number_column)

    def _match_rows(self, table: UserTable, index: "_NameIndex", number_column: str | None) -> None:
        labels = table.cells[self._label_column]
        for label, _ in Counter(filter(None, labels)).most_common():
            self._spellings.setdefault(_label_key(label), label)
        closeness: dict[str, int] = {}
        for position, name in enumerate(table.cells[self._file_column]):
            found = index.find(name) if name else []
            if number_column and (number := table.cells[number_column][position]):
                key = whole_number(number)
                found = [(rank + 500, s) for rank, s in found if not s.tune or s.tune.key == key]
            if len({tuple(_parts(source.source_file)[:-1]) for _, source in found}) > 1:
                files = some([source.file for _, source in found])
                raise table.error(position, f"{name!r} could be {files}; add its folder")
            if not found:
                self.unused_rows.append(name or f"row {table.rows[position]}")
            for rank, source in found:
                if rank > closeness.get(source.file, -1):
                    self._rows[source.file], closeness[source.file] = position, rank
                elif rank == closeness[source.file]:
                    earlier = labels[self._rows[source.file]]
                    if _label_key(earlier or "") != _label_key(labels[position] or ""):
                        both = f"{earlier!r} and {labels[position]!r}"
                        raise table.error(position, f"{source.file} is labelled both {both}")
                    self._note_second_row(table, self._rows[source.file], position)
        if not self._rows:
            example = f"such as {index.example!r}"
            raise MusicRulesError(f"{table.name}: no row names one of the files, {example}")

    def _note_second_row(self, table: UserTable, first: int, second: int) -> None:
        keys = (self._file_column, self._label_column)
        others = (cells for name, cells in table.cells.items() if name not in keys)
        if any(cells[second] not in (None, cells[first]) for cells in others):
            self._second_rows[f"row {table.rows[second]}"] = None


class _NameIndex:
    """Finds files by their names as people type them: any case, slash or extension, or none.

    A tune in a book is also found by its title.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        self.example = sources[0].file
        self.has_books = any(source.tune for source in sources)
        self._by_title: dict[str, list[Source]] = defaultdict(list)
        self._exact = {source.file: source for source in sources}
        self._by_name: dict[str, list[Source]] = defaultdict(list)
        for source in sources:
            name = _parts(source.source_file or source.file)[-1]
            spellings = {name, PurePosixPath(name).stem}
            if source.tune:
                spellings.add(f"{name}#{source.tune.key}".casefold())
                self._by_title[bare_key(source.tune.title)].append(source)
            for spelling in spellings:
                self._by_name[spelling].append(source)

    def find(self, name: str) -> list[tuple[int, Source]]:
        """Give the best fits with their ranks. A book's name fits all its tunes, but loosely."""
        if name in self._exact:
            return [(1000, self._exact[name])]
        *folders, last = _parts(name)
        candidates = self._by_name.get(last)
        if candidates is None and PurePosixPath(last).suffix in MUSIC_SUFFIXES:
            candidates = self._by_name.get(PurePosixPath(last).stem)
        ranked = []
        for source in candidates or ():
            shared = shared_start(folders[::-1], _parts(source.source_file)[-2::-1])
            # A path from another computer need only agree from the folder given downwards.
            if shared >= min(len(folders), source.file.count("/")):
                ranked.append((shared + 500 * ("#" in last or not source.tune), source))
        if not ranked and (title := bare_key(name)):
            ranked = [(500, source) for source in self._by_title.get(title, ())]
        best = max((rank for rank, _ in ranked), default=0)
        return [(rank, source) for rank, source in ranked if rank == best]


def _missing_header(names_files: list[bool]) -> list[str]:
    """Name the columns of a table that starts with data: the files, and after them the labels."""
    others = ["label", *(f"column_{number}" for number in range(3, len(names_files) + 1))]
    at = names_files.index(True)
    return [*others[:at], "file", *others[at:]][: len(names_files)]


def _label_key(label: str) -> str:
    """Jig and jig are one class, but the keys C and c are two."""
    return column_key(label).rstrip(".") if len(label) > 2 else label


def _genre_key(genre: str) -> str:
    """Archives write "Liebes - Lied" beside "Liebeslied", and "Ballade ?" where in doubt."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", genre).casefold()))


def _parts(path: str) -> list[str]:
    plain = unicodedata.normalize("NFC", path).casefold().replace("\\", "/")
    return [part for part in plain.split("/") if part not in ("", ".", "..")] or [""]
