"""The rows of a features table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from musicrules.batch.result import BatchResult, Block
from musicrules.batch.runner import Runner
from musicrules.collection.source import Source
from musicrules.errors import ReadError
from musicrules.folk.features.registry import compute_features, outline_features
from musicrules.folk.folk_tune import FolkTune
from musicrules.folk.melody import extract_melody
from musicrules.folk.motifs.spelling import line_columns
from musicrules.folk.musical.outline import Outline
from musicrules.folk.own_features import OwnFeatures, Value
from musicrules.folk.similarity.fingerprint import fingerprint
from musicrules.formats.sources import Music
from musicrules.model.score import Score
from musicrules.model.sequence import MidiSequence
from musicrules.model.tune import Tune

if TYPE_CHECKING:
    from musicrules.collection.labels import Labels

HEADER_COLUMNS = ("title", "origin", "type")


@dataclass(frozen=True)
class TuneSettings:
    """The options of :func:`extract_melody`, the label's field, and the user's own features."""

    track: int | str | None = None
    quantize: bool = True
    repeats: bool = True
    file_tempo: bool = False
    label_field: str | None = None
    own: OwnFeatures | None = None


def read_tune(source: Source, settings: TuneSettings) -> Tune:
    return _melody(source, source.read(), settings)


def _melody(source: Source, music: Music, settings: TuneSettings) -> Tune:
    if not isinstance(music, MidiSequence | Score):
        raise ReadError(source.file, "this is a recording, and a tune is needed")
    return extract_melody(
        music,
        track=settings.track,
        quantize=settings.quantize,
        repeats=settings.repeats,
        file_tempo=settings.file_tempo,
    )


def _named(settings: TuneSettings, source: Source) -> tuple[str, Tune]:
    return source.file, read_tune(source, settings)


def folk_tunes(
    sources: Sequence[Source], labeller: "Labels", settings: TuneSettings, runner: Runner
) -> BatchResult[list[FolkTune]]:
    result = runner.each(partial(_named, settings), sources, "Reading")
    named, field = {source.file: source for source in sources}, settings.label_field or ""
    labels = labeller.assign((named[file], tune.metadata.get(field)) for file, tune in result.rows)
    pairs = zip(result.rows, labels, strict=True)
    return result.with_rows([FolkTune(file, label, tune) for (file, tune), label in pairs])


def _read_all(
    settings: TuneSettings, sources: Sequence[Source], result: BatchResult[list[Block]]
) -> list[tuple[Source, Tune, list[Value]]]:
    """Parse all files before any melody is taken, which is a fifth quicker than taking turns."""
    parsed = dict(result.attempt(lambda source: (source.file, source.read()), sources))

    def with_tune(source: Source) -> tuple[Source, Tune, list[Value]]:
        tune = _melody(source, parsed.pop(source.file), settings)
        values = settings.own.values(FolkTune(source.file, None, tune)) if settings.own else []
        return source, tune, values

    read = result.attempt(with_tune, [source for source in sources if source.file in parsed])
    places = {source.file: place for place, source in enumerate(sources)}
    result.failures.sort(key=lambda failure: places[failure.file])
    return read


def tune_rows(settings: TuneSettings, sources: Sequence[Source]) -> BatchResult[list[Block]]:
    result = BatchResult[list[Block]]([])
    if read := _read_all(settings, sources, result):
        found, tunes, own_values = zip(*read, strict=True)
        fields = {"label": settings.label_field or "", **{name: name for name in HEADER_COLUMNS}}
        outline = Outline(tunes)
        block = {
            "file": [source.file for source in found],
            **{name: [t.metadata.get(key) or None for t in tunes] for name, key in fields.items()},
            **compute_features(tunes),
            **outline_features(outline),
            **(settings.own.columns(own_values) if settings.own else {}),
            "repairs": ["; ".join(tune.repairs) or None for tune in tunes],
            "variant_group": [fingerprint(tune).to_text() for tune in tunes],  # until all are read
            "source_file": [source.source_file or None for source in found],
            **line_columns(outline),
        }
        result.rows.append(block)
    return result
