"""The ``demo`` command."""

import sys
from pathlib import Path
from typing import Annotated

from musicrules.cli.app import app
from musicrules.cli.options import output_option


@app.command()
def demo(
    output: Annotated[
        Path | None, output_option("DIR", "Keep the music, tables and rules here.")
    ] = None,
) -> None:
    """Try it offline, on real tunes and simulated pianists."""
    if sys.stderr.isatty():
        print("Mining bundled music; the first run also compiles the searches.\n", file=sys.stderr)
    from musicrules.studies.demo import demo as run_demo

    print(run_demo(output))
