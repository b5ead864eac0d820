"""Align a recording with its score."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from musicrules.alignment.comparison import Accuracy, compare
from musicrules.alignment.summary import Summary, summarize
from musicrules.batch import DEFAULT_TIMEOUT_SEC
from musicrules.errors import MusicRulesError, MusicRulesWarning, ReadError
from musicrules.files.atomic import PathLike, check_output, write_text
from musicrules.files.gate import one_run, outside_run
from musicrules.formats.match.writer import match_text
from musicrules.formats.sources import MusicLike, read_music, read_performance, read_score
from musicrules.model.alignment import DOUBTFUL_BELOW, Alignment
from musicrules.model.performance import Performance
from musicrules.model.renumbering import checked_offset, renumbered
from musicrules.model.score import Score
from musicrules.tables import TABLE_SUFFIXES

if TYPE_CHECKING:
    import pandas as pd

OUTPUT_SUFFIXES = (".match", *TABLE_SUFFIXES)
_SHOWN_ROWS = 10


@dataclass(frozen=True, repr=False, eq=False)
class AlignmentResult:
    """An alignment, with its table and its summary.

    Attributes
    ----------
    alignment : Alignment
        The score as played, the performance and their links.
    accuracy : Accuracy or None
        ``precision``, ``recall`` and ``f_score`` against the reference, if one was given.
    """

    alignment: Alignment
    accuracy: Accuracy | None = None
    _inputs: tuple[Path, ...] = ()
    _written: Score | None = None

    @cached_property
    def summary(self) -> Summary:
        """The route, the shares matched and the doubtful bars."""
        return summarize(self.alignment)

    @cached_property
    def table(self) -> "pd.DataFrame":
        """One row a link, in the order played. A deletion stands where it was due."""
        from musicrules.alignment.table import link_table  # it loads pandas

        return link_table(self.alignment)

    def save(self, path: PathLike) -> None:
        """Write a ``.match`` file, or the table in the format that the extension names.

        A file that aligns the same score and recording in another way may hold corrections, and
        is not replaced.
        """
        target = check_output(path, suffixes=OUTPUT_SUFFIXES, inputs=self._inputs)
        if target.is_file() and outside_run(self._differs_from, target):
            cause = "it aligns these files in another way, and may hold corrections"
            raise MusicRulesError(f"{path}: {cause}; delete it, or choose another name")
        if Path(path).suffix.lower() == ".match":
            write_text(path, match_text(self.alignment))
        else:
            from musicrules.api.tables import write_table

            write_table(self.table, path)

    def _differs_from(self, path: Path) -> bool:
        ours = self.alignment
        try:
            with warnings.catch_warnings(action="ignore", category=MusicRulesWarning):
                saved = _read_reference(path, self._written or ours.score, ours.performance)
            is_same = compare(ours, saved).f_score == 1
        except MusicRulesError as error:
            return isinstance(error, ReadError) and error.place.startswith("row")  # a slip in it
        doubts = [(one.matches["confidence"] < DOUBTFUL_BELOW).sum() for one in (ours, saved)]
        return not is_same or doubts[0] != doubts[1]

    def _facts(self) -> dict[str, str]:
        summary = self.summary
        facts = {
            "Score": self.alignment.score.name,
            "Recording": self.alignment.performance.name,
            "Route": f"bars {summary.route}",
            "Matched": f"{summary.score_matched:.1%} of the written notes, "
            f"{summary.performance_matched:.1%} of the played notes",
            "Doubtful matches": f"{summary.doubtful_matches:,} of {len(self.alignment.matches):,}",
            "Doubtful bars": summary.doubtful_bars or "none",
        }
        if accuracy := self.accuracy:
            facts["Against the truth"] = (
                f"precision {accuracy.precision:.4f}, recall {accuracy.recall:.4f}, "
                f"F {accuracy.f_score:.4f}"
            )
        return facts

    def __repr__(self) -> str:
        return "\n".join(f"{name + ':':19}{text}" for name, text in self._facts().items())

    def _repr_html_(self) -> str:
        facts = "".join(
            f'<tr><th>{name}</th><td style="text-align:left">{escape(text)}</td></tr>'
            for name, text in self._facts().items()
        )
        links = self.table.to_html(max_rows=_SHOWN_ROWS, show_dimensions=True, na_rep="")
        return f"<table>{facts}</table>{links.replace('<td>&lt;NA&gt;</td>', '<td></td>')}"


def align(
    score: MusicLike,
    performance: MusicLike,
    *,
    truth: MusicLike | AlignmentResult | None = None,
    bar_offset: int = 0,
) -> AlignmentResult:
    """Find the repeats that were played, and which performed note is which written one.

    Parameters
    ----------
    score
        A MusicXML, kern, MEI, ABC, quantised MIDI or match file, or a music21 stream.
    performance
        A MIDI, CEUS or match file, or a mido or pretty_midi object. It may cover part of the score.
    truth
        A match file or an alignment table, ours or ASAP's, to score the result against.
    bar_offset
        Is added to every bar's number.

    Returns
    -------
    AlignmentResult
        With ``table``, ``summary``, ``alignment`` and ``save(path)``.

    Raises
    ------
    MusicRulesError
        If a file cannot be read, or the recording is not of this score.
    """
    from musicrules.alignment.aligner import align_notes

    written, recording = read_score(score), read_performance(performance)
    written = renumbered(written, checked_offset(bar_offset))
    reference = None if truth is None else _read_reference(truth, written, recording)
    alignment = align_notes(written, recording)
    accuracy = compare(alignment, reference) if reference else None
    paths = (given for given in (score, performance, truth) if isinstance(given, str | os.PathLike))
    return AlignmentResult(
        alignment, accuracy, tuple(Path(path).absolute() for path in paths), written
    )


def align_collection(
    paths: "PathLike | pd.DataFrame | Iterable[PathLike | pd.DataFrame]",
    output: PathLike,
    *,
    bar_offset: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT_SEC,
) -> "pd.DataFrame":
    """Align every recording of a collection, and save a table for each that can be corrected.

    Parameters
    ----------
    paths
        Scores with their recordings, folders or zip archives of them, or a manifest.
    output
        The folder for the tables. Give it to :func:`musicrules.expression_table` to have them
        used. A table there that has been changed is never replaced.
    bar_offset
        Is added to every bar's number.
    jobs, scheduler, timeout
        As for :func:`musicrules.read_notes`.

    Returns
    -------
    DataFrame
        A summary of each piece, with the name of its ``alignment`` and whether that was ``kept``.
        ``attrs["failures"]`` lists the performances that failed, which also raise a warning.
    """
    from musicrules.batch.result import publish
    from musicrules.batch.runner import Runner
    from musicrules.collection.discovery import as_list
    from musicrules.pipelines.alignment_folder import fill_folder

    runner = Runner(jobs, scheduler, timeout)
    with one_run():
        result = fill_folder(as_list(paths), output, checked_offset(bar_offset), runner)
    return publish(result, "align_collection")


def _read_reference(
    truth: MusicLike | AlignmentResult, written: Score, recording: Performance
) -> Alignment:
    if isinstance(truth, str | os.PathLike) and Path(truth).suffix.lower() in TABLE_SUFFIXES:
        from musicrules.pipelines.aligning import read_links  # it loads pandas

        return read_links(str(truth), str(truth), written, recording)
    reference = truth.alignment if isinstance(truth, AlignmentResult) else read_music(truth)
    if not isinstance(reference, Alignment):
        raise ReadError(reference.name, "the truth must be a match file or an alignment table")
    return reference
