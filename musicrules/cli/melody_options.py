"""The options that say where a score's melody is, and whether its tempo is slow or fast."""

from typing import Annotated

import typer

MelodyPart = Annotated[
    str | None, typer.Option(metavar="N|NAME", help="The part that has the melody.")
]
MelodyStaff = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="The staff that has the melody.")
]
MelodyVoice = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="The voice that has the melody.")
]
GlobalTempo = Annotated[
    str | None,
    typer.Option(metavar="TEMPO", help="slow, fast, or from bar numbers on: 1=slow,33=fast."),
]
