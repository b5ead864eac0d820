"""Work out from their names and folders which scores, recordings and match files belong together.

A file's partner has the same stem or, for a score, the longest stem that the file's stem starts
with; among several, the nearest in the tree of folders. Failing that it is the only one in the
file's own folder.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path, PurePath, PureWindowsPath

from musicrules.collection.discovery import find_sources
from musicrules.collection.performances import ROLE_STEMS, PerformanceFiles
from musicrules.collection.source import Source
from musicrules.errors import MusicRulesError, some, warn
from musicrules.files.text import decode
from musicrules.formats.registry import FORMAT_OF
from musicrules.formats.sources import read_performance, read_score
from musicrules.model.alignment import Alignment
from musicrules.model.score import Score

_SCORE_WORD = re.compile(r"(^|[\W_])scores?$", re.IGNORECASE)
_ROLE_WORD = re.compile(r"[\W_]+(score|xml|musicxml)$")
_NAMED_FILE = re.compile(r"info\(\s*(score|midi)FileName\s*,[\s']*(.*?)[\s']*\)\.", re.IGNORECASE)
_HEADER_BYTES = 4096
_JOINABLE = [suffix for suffix, known in FORMAT_OF.items() if known.joinable]
_NO_SCORE = "no score found for it; give the score's path too, or pair the two in a manifest"


def stem_key(name: str) -> str:
    return unicodedata.normalize("NFC", PureWindowsPath(name).stem).casefold()


def stem_prefixes(stem: str) -> list[str]:
    """List a stem and its beginnings that end with a whole word or number, longest first.

    Examples
    --------
    >>> stem_prefixes("op10_p1")
    ['op10_p1', 'op10']
    """
    ends = {len(stem), *(word.end() for word in re.finditer(r"\d+|[^\W\d_](?![^\W_])", stem))}
    return [stem[:end] for end in sorted(ends, reverse=True)]


class Shelf:
    """Files of one kind, to look up by stem or by folder."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._below: dict[tuple[tuple[str, ...], str], list[Source]] = defaultdict(list)
        self._by_folder: dict[tuple[str, ...], list[Source]] = defaultdict(list)
        places = set()
        for source in sources:
            folder, stem = _folder(source), _stem(source)
            if source.path and (folder, stem) in places:
                continue  # the same piece in another format
            places.add((folder, stem))
            self._by_folder[folder].append(source)
            for spelling in {stem, _ROLE_WORD.sub("", stem)}:
                for depth in range(len(folder) + 1):
                    self._below[folder[:depth], spelling].append(source)

    def named(self, stems: Iterable[str], near: Source) -> Source | None:
        """Give the nearest file with the first of these stems that any has; None if two tie."""
        folder = _folder(near)
        for stem in stems:
            for depth in reversed(range(len(folder) + 1)):
                if below := self._below.get((folder[:depth], stem)):
                    beside = [source for source in below if _folder(source) == folder]
                    return (beside or below)[0] if beside or len(below) == 1 else None
        return None

    def only_beside(self, near: Source) -> Source | None:
        beside = self._by_folder.get(_folder(near), ())
        return beside[0] if len(beside) == 1 else None


def pair_files(sources: Sequence[Source], *, realign: bool) -> list[PerformanceFiles]:
    """Make one piece for each performance, in the order of ``sources``.

    A recording that has a match file is taken from that file, unless ``realign``.
    """
    roles = _by_role(sources)
    scores = sorted(roles["score"], key=_format_rank)
    noted = Counter(folder for folder, _ in {(_folder(score), _stem(score)) for score in scores})
    scores += [score for score in roles["midi score"] if _folder(score) not in noted]
    finder = ScoreFinder(scores)
    recordings = _without_exports(roles["recording"])
    shelves = Shelf(recordings), Shelf(roles["match"])
    pieces = {source.file: PerformanceFiles(source) for source in roles["unreadable"]}
    pieces |= {
        source.file: PerformanceFiles(source, finder.for_recording(source)) for source in recordings
    }
    for match in roles["match"]:
        score = scores[0] if len(scores) == len(roles["match"]) == 1 else finder.for_match(match)
        recording = _recording_of(match, *shelves)
        covered = pieces.pop(recording.file, None) if recording else None
        score = score or (covered.score if covered else None)
        performance = covered.performance if realign and covered else match
        pieces[match.file] = PerformanceFiles(
            performance, score, recording=covered.performance if covered and not realign else None
        )
    ordered = [pieces[source.file] for source in sources if source.file in pieces]
    # Beside a folder's only notation, a MIDI score is the same piece; beside several it may not be.
    spare = [score for score in roles["midi score"] if noted[_folder(score)] > 1]
    _report_unplayed(scores + spare, ordered)
    return [with_problem(piece, realign=realign) for piece in ordered]


def with_problem(piece: PerformanceFiles, *, realign: bool) -> PerformanceFiles:
    """Mark a piece that has to be aligned and has no score."""
    role = _role(piece.performance)
    if piece.score or role == "unreadable" or (role == "match" and not realign):
        return piece
    return replace(piece, problem=_NO_SCORE)


class ScoreFinder:
    """Finds a performance's score among those given or, for a match file, in the folders nearby."""

    def __init__(self, scores: Sequence[Source] = ()) -> None:
        self._given = Shelf(scores)
        self._only = scores[0] if len(scores) == 1 else None
        self._nearby: dict[Path, Shelf] = {}

    def for_recording(self, source: Source) -> Source | None:
        named = self._given.named(stem_prefixes(_stem(source)), source)
        return named or self._given.only_beside(source) or self._only

    def for_match(self, match: Source) -> Source | None:
        stems = [*stated_stems(match, "score"), *stem_prefixes(_stem(match))]
        found = self._given.named(stems, match) or self._given.only_beside(match)
        if found is None and match.path and not match.member:
            above = Path(match.path).parent.parent
            if above not in self._nearby:
                files = list(_scores_around(above))
                scores = find_sources(files) if files else []
                self._nearby[above] = Shelf(sorted(scores, key=_format_rank))
            nearby = self._nearby[above]
            found = nearby.named(stems, match) or nearby.only_beside(match)
        return found or self._only


def _by_role(sources: Sequence[Source]) -> dict[str, list[Source]]:
    """Sort files by their names.

    If that finds no score or match file, a quantised MIDI file is a score, unless it is named
    after another file as ``op10_p1.mid`` is after ``op10.mid``.
    """
    roles: dict[str, list[Source]] = defaultdict(list)
    for source in sources:
        roles[_role(source)].append(source)
    if roles.keys().isdisjoint(("score", "midi score", "match")):
        recordings = roles.pop("recording", [])
        stems = {_stem(source) for source in recordings}
        for source in recordings:
            is_score = stems.isdisjoint(stem_prefixes(_stem(source))[1:]) and _is_quantised(source)
            roles["midi score" if is_score else "recording"].append(source)
    return roles


def _is_quantised(source: Source) -> bool:
    try:
        read_score(source.read())
    except MusicRulesError:
        return False
    return True


def _format_rank(score: Source) -> int:
    return _JOINABLE.index(score.suffix) if score.suffix in _JOINABLE else len(_JOINABLE)


def _role(source: Source) -> str:
    if source.music is not None:
        kinds = {Score: "score", Alignment: "match"}
        return kinds.get(type(source.music), "recording")
    if source.problem:
        return "unreadable"
    if source.holds == "notation":
        return "score"
    called_score = _SCORE_WORD.search(_stem(source)) or source.folder.lower() in ("score", "scores")
    if source.holds == "sequence" and called_score:
        return "midi score"
    return "match" if source.holds == "match" else "recording"


def _folder(source: Source) -> tuple[str, ...]:
    return PurePath(source.source_file).parent.parts


def _stem(source: Source) -> str:
    return stem_key(source.source_file or source.file)


def _without_exports(recordings: Sequence[Source]) -> list[Source]:
    """Leave out ``x.mid`` and ``x.boe.mid`` beside ``x.boe``, which has the finer detail."""
    exports = {
        (_folder(source), _stem(source) + suffix)
        for source in recordings
        if source.holds == "recording"
        for suffix in ("", source.suffix)
    }
    return [
        source
        for source in recordings
        if source.holds == "recording" or (_folder(source), _stem(source)) not in exports
    ]


def _recording_of(match: Source, recordings: Shelf, matches: Shelf) -> Source | None:
    for stems in [_stem(match)], stated_stems(match, "midi"):
        found = recordings.named(stems, match)
        # A recording of the same name elsewhere may have a nearer match file of its own.
        if found and matches.named([_stem(found)], found) in (match, None):
            return found
    found = recordings.only_beside(match) if matches.only_beside(match) else None
    return found if found and _is_same_take(match, found) else None


def _is_same_take(match: Source, recording: Source) -> bool:
    """Where two files have names of their own that differ, compare their successive strikes."""
    if ROLE_STEMS & {_stem(match), _stem(recording)}:
        return True
    try:
        notes = [read_performance(source.read()).notes for source in (match, recording)]
    except MusicRulesError:
        return False  # each stays a piece, and the one at fault is reported
    listed, played = (
        set(pairwise(zip(take["pitch"], take["velocity"].round(), strict=True))) for take in notes
    )
    return 2 * len(listed & played) > len(listed)


def stated_stems(match: Source, kind: str) -> list[str]:
    """Give the stem of the ``score`` or ``midi`` file that a match file's header names, if any."""
    try:
        header = decode(_opening(match)) if match.path else ""
    except (MusicRulesError, OSError):
        return []  # reading it in full will say why
    names = [name for stated, name in _NAMED_FILE.findall(header) if stated.lower() == kind]
    return [stem_key(name) for name in names if name not in ("", "-")]


def _opening(source: Source) -> bytes:
    if source.member or source.problem:
        return source.read_bytes()[:_HEADER_BYTES]
    with Path(source.path).open("rb") as file:
        return file.read(_HEADER_BYTES)


def _scores_around(above: Path) -> Iterator[Path]:
    """List the scores in a folder and in the folders directly within it."""
    for entry in _listing(above):
        for file in _listing(entry) or [entry]:
            if file.suffix.lower() in _JOINABLE and not file.name.startswith("._"):
                yield file


def _listing(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.iterdir())
    return []


def _report_unplayed(scores: Sequence[Source], pieces: Sequence[PerformanceFiles]) -> None:
    used = {(_folder(piece.score), _stem(piece.score)) for piece in pieces if piece.score}
    unplayed = [score.file for score in scores if (_folder(score), _stem(score)) not in used]
    if unplayed and not pieces:
        raise MusicRulesError(f"{some(unplayed)}: no recording or match file goes with the score")
    if unplayed:
        warn(f"scores that no performance was paired with: {some(unplayed, 10)}")
