"""Time musicrules, and print the figures of docs/speed.md. Run it on an otherwise idle machine.

MUSICRULES_DATA=DIR python benchmarks/run.py [whole] [peers] [scaling] [--only TEXT]
"""

import argparse
import os
import tempfile
from pathlib import Path

import against_peers
import scaling
import whole_commands

PARTS = {"whole": whole_commands.run, "peers": against_peers.run, "scaling": scaling.run}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--only", default="", help="just the rows that contain this text")
    options = parser.parse_args()
    data = Path(os.environ.get("MUSICRULES_DATA", ".")).resolve()
    for part in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](data, Path(scratch), options.only)


if __name__ == "__main__":
    main()
