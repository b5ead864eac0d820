"""The ``check`` command."""

from typing import TYPE_CHECKING, Annotated, Unpack

from musicrules.cli.app import command
from musicrules.cli.options import Labelling, Output, Track, TunePaths, option
from musicrules.cli.output import emit, print_table, reporting
from musicrules.folk.similarity import VARIANT_SIMILARITY

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 20
_HEADINGS = {
    "class_size": "Classes",
    "unreadable": "Unreadable",
    "duplicate": "Exact duplicates",
    "near_duplicate": "Near duplicates",
    "no_label": "Without a label",
    "no_metre": "Without a metre",
    "no_key": "Without a key",
    "unused_label_row": "Label rows without a file",
}


@command()
def check(
    paths: TunePaths,
    output: Output = None,
    similarity: Annotated[
        float, option("SHARE", "The least similarity of a near duplicate.")
    ] = VARIANT_SIMILARITY,
    track: Track = None,
    **shared: Unpack[Labelling],
) -> None:
    """Find unreadable files, duplicates and gaps among tunes."""
    from musicrules.api.check import check_corpus

    with reporting(output, inputs=[*paths, shared["labels"]]) as failures:
        findings = check_corpus(paths, similarity=similarity, track=track, **shared)
        failures += findings.attrs["failures"]
        if output:
            emit(findings, output)
        _summarise(findings, listed=output is None)


def _summarise(findings: "pd.DataFrame", *, listed: bool) -> None:
    print(f"Tunes read: {findings.attrs['tunes']:,}")
    for finding, heading in _HEADINGS.items():
        rows = findings[findings["finding"] == finding].drop(columns="finding")
        if len(rows) or "label" not in finding:
            print(f"{heading}: {len(rows):,}")
        if listed and len(rows):
            print_table(rows.head(_SHOWN_ROWS).dropna(axis=1, how="all"))
            rest = len(rows) - _SHOWN_ROWS
            print(f"and {rest:,} more; -o FILE writes them all\n" if rest > 0 else "")
