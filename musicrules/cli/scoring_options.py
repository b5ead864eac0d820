"""The options of the commands that score a rule file on a table."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

RuleFile = Annotated[Path, Argument(metavar="RULES", help="A JSON rule file.")]
Target = Annotated[
    str | None, Option(metavar="COLUMN", help="The column of classes; by default as learned.")
]
CounterExamples = Annotated[
    str | None, Option(metavar="competing|opposite", help="By default as the rules were learned.")
]
