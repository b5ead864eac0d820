"""The ``similar`` command."""

from typing import Annotated, Unpack

import typer

from musicrules.cli.app import command
from musicrules.cli.options import Labelling, Output, Track, TunePaths, option
from musicrules.cli.output import emit, print_table, reporting
from musicrules.errors import MusicRulesError
from musicrules.folk.similarity import USUAL_TOP, VARIANT_SIMILARITY

_TOP_HELP = f"How many to give for each tune; {USUAL_TOP} by default."
_TO_HELP = "Give only the nearest to this tune: a file, or a name such as book.abc#12."
_SIMILARITY_HELP = f"The least similarity within --families; {VARIANT_SIMILARITY} by default."


@command()
def similar(
    paths: TunePaths,
    output: Output = None,
    top: Annotated[int | None, option("N", _TOP_HELP, min=1)] = None,
    to: Annotated[str | None, option("TUNE", _TO_HELP)] = None,
    families: Annotated[
        bool, typer.Option("--families", help="Group the tunes into families of variants.")
    ] = False,
    similarity: Annotated[float | None, option("SHARE", _SIMILARITY_HELP)] = None,
    track: Track = None,
    **shared: Unpack[Labelling],
) -> None:
    """Find each tune's nearest relatives, or families of variants."""
    from musicrules.api import similar as api

    if families and (top or to):
        raise MusicRulesError("--families groups all the tunes, and takes neither --top nor --to")
    if similarity is not None and not families:
        raise MusicRulesError("--similarity is the threshold of --families; add that")
    with reporting(output, inputs=[*paths, shared["labels"]]) as failures:
        if families:
            least = VARIANT_SIMILARITY if similarity is None else similarity
            table = api.tune_families(paths, similarity=least, track=track, **shared)
        else:
            table = api.similar(paths, top=top or USUAL_TOP, to=to, track=track, **shared)
        failures += table.attrs["failures"]
        if output:
            emit(table, output)
        else:
            print_table(table, shorten=True)
