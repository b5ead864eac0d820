"""The layout of the ASAP data set, whose folders and file names say what its files do not.

A work's folder, such as ``Bach/Fugue/bwv_846``, holds ``xml_score.musicxml`` and performances such
as ``Shi05M.mid``: the pianist, a running number, and M if the recording is also in MAESTRO.
"""

import re
from pathlib import Path, PurePath
from typing import NamedTuple

from musicrules.collection.source import Source

_SCORE_STEMS = ("xml_score", "midi_score")
_COMPOSERS = (
    *("Bach", "Balakirev", "Beethoven", "Brahms", "Chopin", "Debussy", "Glinka", "Haydn"),
    *("Liszt", "Mozart", "Prokofiev", "Rachmaninoff", "Ravel", "Schubert", "Schumann", "Scriabin"),
)
_DEEPEST = 3  # composer, collection, number
_TAKE = re.compile(r"([^\W\d_](?:[^\W\d]|[-' ])*?)_?\d\d(_\d\d|\d\d_\d\d)?M?")


class AsapNames(NamedTuple):
    work: str
    piece: str
    performer: str
    composer: str


def asap_names(performance: Source, score: Source | None) -> AsapNames | None:
    """Name a performance that lies beside its score, alike from whichever path it was found."""
    if score is None or PurePath(score.source_file).stem.lower() not in _SCORE_STEMS:
        return None
    folder, own = Path(score.source_file).parent, PurePath(performance.source_file)
    # The composer's folder may have been renamed, or added by the user, below the data set's list.
    tops = [folder, *folder.parents][:_DEEPEST]
    composer = next((top for top in tops if top.name in _COMPOSERS), None) or next(
        (top for top in tops if (top.parent / "metadata.csv").is_file()), None
    )
    work = folder.relative_to((composer or folder).parent).as_posix()
    take = _TAKE.fullmatch(own.stem) if own.parent == folder else None
    is_known = composer is not None and composer != folder
    return AsapNames(
        work,
        f"{work}/{own.stem}" if own.parent == folder else "",
        take[1] if take else "",
        composer.name if composer and is_known else "",
    )


def recording_stem(table: PurePath) -> PurePath | None:
    """Give the path, less its extension, of the recording that a ``note_alignment.tsv`` is of."""
    stem, marker, rest = table.parent.name.rpartition("_note_alignments")
    is_asap = marker and not rest and table.stem.lower() == "note_alignment"
    return table.parent.with_name(stem) if is_asap and stem else None
