"""A performance with the files that belong to it, and a name that tells it from the others."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from musicrules.collection.asap import asap_names
from musicrules.collection.source import Source, numbered
from musicrules.files.places import is_wide

ROLE_STEMS = frozenset(
    ("performance", "perf", "recording", "truth", "alignment", "align", "match", "midi")
)
"""Names that tell what a file is, and leave it to its folder to say of what."""
SCORE_STEMS = frozenset(("score", "xml_score", "midi_score", "xml", "musicxml"))
"""The same for scores."""


@dataclass(frozen=True)
class PerformanceFiles:
    """One performance to tabulate.

    Attributes
    ----------
    performance
        A match file, or a recording to align with ``score``.
    overrides
        Settings for this piece alone, as pairs of name and value.
    problem
        Why it could not be paired.
    recording
        The recording that the match file stands for, if it is at hand.
    alignment
        A table that says which note is which, in place of the aligner.
    bar_offset, transcribed
        What to add to the bar numbers, and whether the notes come from audio; None if unstated.
    """

    performance: Source
    score: Source | None = None
    name: str = ""
    annotations: Source | None = None
    overrides: tuple[tuple[str, object], ...] = ()
    problem: str = ""
    recording: Source | None = None
    alignment: Source | None = None
    bar_offset: int | None = None
    transcribed: bool | None = None
    melody_corrections: Source | None = None

    @property
    def file(self) -> str:
        return self.performance.file

    @property
    def source_file(self) -> str:
        return self.performance.source_file

    @property
    def size(self) -> int:
        return self.performance.size + (self.score.size if self.score else 0)

    @property
    def stamp(self) -> str:
        files = (self.performance, self.score, self.recording, self.alignment, self.annotations)
        stamps = [source and (source.source_file, source.stamp) for source in files]
        stated = self.bar_offset, self.transcribed
        return repr((stamps, self.name, self.overrides, self.problem, *stated))


def named(pieces: Sequence[PerformanceFiles]) -> list[PerformanceFiles]:
    """Name each unnamed piece after its file, adding the folders that set it apart from others."""
    paths = [PurePath(piece.source_file or piece.file) for piece in pieces]
    names = [
        piece.name or _own_name(piece, path) for piece, path in zip(pieces, paths, strict=True)
    ]
    namesakes = defaultdict(list)
    for position, name in enumerate(names):
        namesakes[name].append(position)
    for name, positions in namesakes.items():
        shared = set.intersection(*(set(paths[at].parent.parts) for at in positions))
        first = paths[positions[0]].parent.parts
        far_apart = is_wide([part for part in first if part in shared])
        for at in positions:
            folders = [part for part in paths[at].parent.parts if part not in shared]
            names[at] = "/".join([*folders[-1 if far_apart else 0 :], name])
    distinct = numbered(unicodedata.normalize("NFC", name) for name in names)
    return [replace(piece, name=name) for piece, name in zip(pieces, distinct, strict=True)]


def _own_name(piece: PerformanceFiles, path: PurePath) -> str:
    asap = asap_names(piece.performance, piece.score)
    if asap and asap.piece and path.stem.lower() not in ROLE_STEMS:
        return asap.piece
    return path.parent.name or path.stem if path.stem.lower() in ROLE_STEMS else path.stem
