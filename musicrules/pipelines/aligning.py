"""From a performance's files to its alignment, for tables and reports alike."""

from dataclasses import dataclass

from musicrules.collection.performances import PerformanceFiles
from musicrules.collection.source import Source
from musicrules.errors import MusicRulesError, ReadError, failure
from musicrules.formats.match.join import join_score
from musicrules.formats.sources import read_performance, read_score
from musicrules.model.alignment import Alignment
from musicrules.model.score import Score


@dataclass(frozen=True)
class Aligned:
    """An alignment, and how it came about: by ``method`` "match file" or "aligned".

    ``score`` is the file that was used, and ``written`` what it holds. If one was given and not
    used, ``remark`` says why.
    """

    alignment: Alignment
    method: str
    score: Source | None
    written: Score | None
    remark: str = ""


def align_files(files: PerformanceFiles, realign: bool, scores: dict[str, Score]) -> Aligned:
    """Join a match file with its score, or align a recording. ``scores`` keeps those read."""
    if files.problem:
        raise ReadError(files.file, files.problem)
    music, score = files.performance.read(), files.score
    if isinstance(music, Alignment) and not realign:
        try:
            written = _written(score, scores) if score else None
            joined = join_score(music, written) if written else music
        except MusicRulesError as error:
            remark = f"{files.file} is read without its score: {error}"
            return Aligned(music, "match file", None, None, remark)
        return Aligned(joined, "match file", score, written)
    from musicrules.alignment.aligner import align_notes  # it loads Numba

    assert score is not None
    written = _written(score, scores)
    return Aligned(align_notes(written, read_performance(music)), "aligned", score, written)


def _written(source: Source, scores: dict[str, Score]) -> Score:
    key = f"{source.source_file} {source.file}"
    if key not in scores:
        try:
            scores[key] = read_score(source.read())
        except MusicRulesError as error:
            raise MusicRulesError(f"its score {failure(source.file, error)}") from None
    return scores[key]
