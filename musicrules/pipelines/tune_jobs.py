"""What a worker does with one tune for ``check`` and for ``convert``."""

from dataclasses import replace
from typing import NamedTuple

from musicrules.collection.source import Source
from musicrules.folk.duplicates import Fingerprint, fingerprint
from musicrules.folk.melody import CLEAN_MARK
from musicrules.pipelines.tunes import TuneSettings, read_tune


class Inspection(NamedTuple):
    stated_label: str | None
    has_metre: bool
    has_key: bool
    fingerprint: Fingerprint


class Conversion(NamedTuple):
    midi: bytes
    account: dict[str, str | int | None]


def inspect_tune(settings: TuneSettings, source: Source) -> Inspection:
    tune = read_tune(source, settings)
    label = tune.metadata.get(settings.label_field or "")
    return Inspection(label, len(tune.metres) > 0, len(tune.keys) > 0, fingerprint(tune))


def convert_tune(settings: TuneSettings, source: Source) -> Conversion:
    from musicrules.formats.midi.writer import tune_bytes  # mido is slow to import

    tune = read_tune(source, settings)
    marked = replace(tune, metadata={"title": CLEAN_MARK + tune.metadata.get("title", "")})
    header = {key: tune.metadata.get(key) or None for key in ("title", "origin", "type")}
    account = {**header, "notes": len(tune.notes), "repairs": "; ".join(tune.repairs) or None}
    return Conversion(tune_bytes(marked), account)
