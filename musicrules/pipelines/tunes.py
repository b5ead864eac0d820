"""The rows of a features table."""

from collections.abc import Sequence
from dataclasses import dataclass

from musicrules.batch.result import BatchResult, Block
from musicrules.collection.source import Source
from musicrules.errors import ReadError
from musicrules.folk.duplicates import fingerprint
from musicrules.folk.features.registry import compute_features, compute_musical_features
from musicrules.folk.melody import extract_melody
from musicrules.folk.motifs.spelling import line_columns
from musicrules.folk.musical.outline import Outline
from musicrules.model.score import Score
from musicrules.model.sequence import MidiSequence
from musicrules.model.tune import Tune

HEADER_COLUMNS = ("title", "origin", "type")


@dataclass(frozen=True)
class TuneSettings:
    """The options of :func:`extract_melody`, and the header field that holds the label."""

    track: int | str | None = None
    quantize: bool = True
    repeats: bool = True
    file_tempo: bool = False
    label_field: str | None = None


def read_tune(source: Source, settings: TuneSettings) -> Tune:
    music = source.read()
    if not isinstance(music, MidiSequence | Score):
        raise ReadError(source.file, "this is a recording, and a tune is needed")
    return extract_melody(
        music,
        track=settings.track,
        quantize=settings.quantize,
        repeats=settings.repeats,
        file_tempo=settings.file_tempo,
    )


def tune_rows(settings: TuneSettings, sources: Sequence[Source]) -> BatchResult[list[Block]]:
    result = BatchResult[list[Block]]([])
    read = result.attempt(lambda source: (source, read_tune(source, settings)), sources)
    if read:
        tunes = [tune for _, tune in read]
        fields = {"label": settings.label_field or "", **{name: name for name in HEADER_COLUMNS}}
        block = {
            "file": [source.file for source, _ in read],
            **{name: [t.metadata.get(key) or None for t in tunes] for name, key in fields.items()},
            **compute_features(tunes),
            **compute_musical_features(tunes),
            "repairs": ["; ".join(tune.repairs) or None for tune in tunes],
            "variant_group": [fingerprint(tune).to_text() for tune in tunes],  # until all are read
            "source_file": [source.source_file or None for source, _ in read],
            **line_columns(Outline(tunes)),
        }
        result.rows.append(block)
    return result
