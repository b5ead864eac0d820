"""The option that names a table's kind."""

from typing import Annotated

import typer

KindName = Annotated[
    str | None,
    typer.Option(
        metavar="notes|tunes|other",
        help="The kind of table, if its columns mislead. In 'other', every column is an attribute.",
    ),
]
