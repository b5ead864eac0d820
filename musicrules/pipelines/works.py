"""Name the work that a performance is of, alike for all performances of one score.

A worker sees only its own files, so it gives a digest of the score's notes and a name. The names
are settled when the rows come together.
"""

import hashlib
from itertools import count
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

import numpy as np

from musicrules.collection.asap import asap_names
from musicrules.collection.performances import SCORE_STEMS
from musicrules.model.score import Mark
from musicrules.pipelines.aligning import Aligned
from musicrules.theory.timeline import distinct

if TYPE_CHECKING:
    import pyarrow as pa

_OPENING_NOTES = 64  # a match file holds the score as played, of which only the opening is certain


def proposed_work(aligned: Aligned) -> str:
    """Give the score's digest and, after a space, a name for it."""
    score = aligned.written or aligned.alignment.score
    counted = ~score.has(Mark.GRACE) & (score.notes["pass"] <= 1)
    chords = np.unique(score.notes["onset_tick"][counted], return_inverse=True)[1]
    outline = distinct(chords * 256 + score.notes["pitch"][counted])
    if aligned.written is None:
        outline = outline[:_OPENING_NOTES]
    digest = hashlib.blake2b(outline.tobytes(), digest_size=16).hexdigest()
    return f"{digest} {_name(aligned)}"


def stated_columns(aligned: Aligned) -> dict[str, str | None]:
    """Give what is the same in all rows of a performance, besides its piece and its work."""
    files, performance = aligned.files, aligned.alignment.performance
    stated = aligned.alignment.score.metadata | performance.metadata
    asap = asap_names(files.performance, files.score)
    columns = {
        "source_file": files.source_file,
        "score_file": aligned.score_file,
        "alignment_file": files.alignment.source_file if files.alignment else None,
        "performer": performance.metadata.get("performer") or (asap.performer if asap else None),
        "composer": (asap.composer if asap else None) or stated.get("composer"),
        "transcribed": "yes" if performance.transcribed else "no",
    }
    return {name: text or None for name, text in columns.items()}


def _name(aligned: Aligned) -> str:
    """A score names the work even if it could not be read."""
    files, score = aligned.files, aligned.files.score
    if score is None:
        return aligned.alignment.performance.metadata.get("title") or files.name
    file, mark, movement = score.file.replace("\\", "/").partition("#")
    path = PurePosixPath(file)
    name = path.stem
    if asap := asap_names(files.performance, score):
        return asap.work
    if name.lower() in SCORE_STEMS:  # then its folders say what it is
        is_below = not path.is_absolute() and ".." not in path.parts and len(path.parts) > 1
        name = str(path.parent) if is_below else score.folder or name
    return name + mark + movement


class WorkNames:
    """Gives each score the first name proposed for it, and two scores never the same one."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()

    def settle(self, table: "pa.Table") -> "pa.Table":
        import pyarrow as pa

        proposals = table["work"].combine_chunks().dictionary_encode()
        names = pa.array(map(self._name, proposals.dictionary.to_pylist()), pa.string())
        return table.set_column(
            table.column_names.index("work"), "work", names.take(proposals.indices)
        )

    def _name(self, proposal: str) -> str:
        digest, _, name = proposal.partition(" ")
        if digest not in self._names:
            choices = (name if n == 1 else f"{name} ({n})" for n in count(1))
            self._names[digest] = next(free for free in choices if free not in self._taken)
            self._taken.add(self._names[digest])
        return self._names[digest]
