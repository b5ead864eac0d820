"""From a performance's files to its alignment, for tables and reports alike."""

import os
import warnings
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from musicrules.alignment.comparison import compare
from musicrules.alignment.edited import alignment_from
from musicrules.alignment.summary import summarize
from musicrules.collection.asap import recording_stem
from musicrules.collection.asap_links import repeats_matches
from musicrules.collection.performances import PerformanceFiles
from musicrules.collection.source import Source
from musicrules.errors import MismatchError, MusicRulesError, ReadError, failure, warn
from musicrules.expression.pedals import Pedal
from musicrules.expression.transcription import sounds_transcribed
from musicrules.formats.match.join import join_score
from musicrules.formats.sources import Blob, read_music, read_performance, read_score
from musicrules.model.alignment import Alignment
from musicrules.model.renumbering import renumbered
from musicrules.model.score import Score

if TYPE_CHECKING:
    from musicrules.alignment.aligner import Aligner

_COPIED_TOGETHER_SEC = 2


@dataclass(frozen=True)
class Aligned:
    """An alignment, and how it came about: by ``method`` "match file", "table" or "aligned".

    ``files`` are those that it comes from. ``written`` is what their score holds, or None if there
    is none or it could not be used. ``remark`` says why a file that was given is not used.
    """

    alignment: Alignment
    method: str
    files: PerformanceFiles
    written: Score | None
    remark: str = ""

    @property
    def score(self) -> Source | None:
        return self.files.score if self.written else None

    @property
    def score_file(self) -> str:
        """The score's path, with ``#key`` if it is one of several pieces or movements there."""
        if self.score is None:
            return ""
        piece = f"#{self.score.tune.key}" if self.score.tune else ""
        return self.score.source_file + piece * self.alignment.score.name.endswith(piece)

    def summary(self) -> dict[str, Any]:
        alignment = self.alignment
        repairs = dict.fromkeys((*alignment.score.repairs, *alignment.performance.repairs))
        return {
            "piece": self.files.name,
            "file": self.files.file,
            "score": self.score and self.score.file,
            "method": self.method,
            **asdict(summarize(alignment)),
            "transcribed": alignment.performance.transcribed,
            "repairs": "; ".join(repairs),
        }


def align_files(files: PerformanceFiles, realign: bool, scores: dict[str, Score]) -> Aligned:
    """Take the alignment from a table or a match file, or find it. ``scores`` keeps those read."""
    if files.problem:
        raise ReadError(files.file, files.problem)
    table = files.alignment
    if table is None:
        aligned = _from_music(files, realign, scores)
    elif files.performance.holds == "match" and recording_stem(Path(table.path)):
        aligned = _from_either(files, table, scores)
    else:
        aligned = _from_table(files, table, scores)
    alignment, stated = aligned.alignment, files.transcribed
    transcribed = sounds_transcribed(alignment) if stated is None else stated
    score = renumbered(alignment.score, files.bar_offset or 0)
    performance = replace(alignment.performance, transcribed=transcribed)
    if transcribed and not Pedal(performance).recorded:
        warn(f"{files.file} is a transcription that states no pedal, so it gives no articulation")
    elif transcribed and stated is None:
        warn(f"{files.file} is taken for a transcription (see expression --no-transcribed)")
    return replace(aligned, alignment=Alignment(score, performance, alignment.links))


def read_links(path: str, name: str, written: Score, recording: Any) -> Alignment:
    """Read an alignment table of this score and recording."""
    from musicrules.collection.link_lists import AlignmentTable  # it loads Arrow

    return alignment_from(AlignmentTable(path, name).links(), written, read_performance(recording))


def _from_music(files: PerformanceFiles, realign: bool, scores: dict[str, Score]) -> Aligned:
    music, score, files = files.performance.read(), files.score, replace(files, alignment=None)
    if isinstance(music, Alignment) and not realign:
        try:
            written = _written(score, scores) if score else None
            joined = join_score(music, written) if written else music
        except MusicRulesError as error:
            remark = f"{files.file} is read without its score: {error}"
            return Aligned(music, "match file", files, None, remark)
        return Aligned(joined, "match file", files, written)
    assert score is not None
    written = _written(score, scores)
    return Aligned(_aligner(written).align(read_performance(music)), "aligned", files, written)


@lru_cache(maxsize=2)
def _aligner(written: Score) -> "Aligner":
    from musicrules.alignment.aligner import Aligner  # it loads Numba

    return Aligner(written)


def _from_table(files: PerformanceFiles, table: Source, scores: dict[str, Score]) -> Aligned:
    if files.score is None:
        raise MusicRulesError(f"its alignment {table.file} needs the score, which was not found")
    written, used = _written(files.score, scores), files.recording or files.performance
    music = read_performance(used.read())
    try:
        alignment = read_links(table.path or table.file, table.file, written, music)
    except MusicRulesError as error:
        raise MusicRulesError(f"its alignment {error}") from None
    return Aligned(alignment, "table", replace(files, performance=used, recording=None), written)


def _from_either(files: PerformanceFiles, table: Source, scores: dict[str, Score]) -> Aligned:
    """ASAP has each alignment twice. Where the two differ, the one saved later was corrected."""
    matched = _from_music(files, False, scores)
    if matched.written is None or repeats_matches(table.read_bytes(), matched.alignment):
        return matched
    with warnings.catch_warnings(record=True, action="always") as notes:
        listed = _from_table(files, table, scores)
    try:
        if compare(listed.alignment, matched.alignment).f_score == 1:
            return matched
    except MismatchError:
        pass
    saved = [os.path.getmtime(file.path) for file in (files.performance, table)]  # noqa: PTH204
    if saved[0] > saved[1] + _COPIED_TOGETHER_SEC:
        return replace(matched, remark=f"{table.file} differs from {files.file}, which is used")
    for note in notes:
        warnings.warn(note.message, stacklevel=1)
    return replace(listed, remark=f"{files.file} differs from {table.file}, which is used")


def _written(source: Source, scores: dict[str, Score]) -> Score:
    key = f"{source.source_file} {source.file}"
    if key not in scores:
        try:
            is_file = source.music is None and source.tune is None
            scores[key] = (
                _parsed(source.name, source.read_bytes()) if is_file else read_score(source.read())
            )
        except MusicRulesError as error:
            raise MusicRulesError(f"its score {failure(source.file, error)}") from None
    return scores[key]


@lru_cache(maxsize=2)
def _parsed(name: str, data: bytes) -> Score:
    """A worker may get a score's performances in several chunks, one after another."""
    return read_score(read_music(Blob(name, data)))
