"""Draw pianists.png from the Vienna 4x22 corpus: ``python docs/images/pianists.py [FOLDER]``.

The corpus is downloaded unless its folder is given.
"""

import sys
from pathlib import Path

import musicrules

if __name__ == "__main__":
    corpus = Path(sys.argv[1]) if len(sys.argv) > 1 else musicrules.fetch_corpus("vienna4x22")
    notes = musicrules.expression_table(sorted(corpus.glob("match/Mozart*.match")))
    axes = musicrules.plots.pianists(notes, bars=(1, 8))
    axes.set_title("22 pianists play the theme of Mozart's Sonata K. 331", loc="left")
    axes.set_ylabel("tempo (dotted quarters a minute)")
    axes.figure.savefig(Path(__file__).with_suffix(".png"), dpi=110)
