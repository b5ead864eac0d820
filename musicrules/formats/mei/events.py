"""Events and the bars that hold them, as they are gathered before they become drafts."""

from dataclasses import dataclass, field

from musicrules.formats.drafts import Place, Time
from musicrules.formats.mei.staves import Setting
from musicrules.formats.xml import Element
from musicrules.model.score import Metre

Line = tuple[str, str]
"""The ``n`` of a staff and of a layer."""


@dataclass(eq=False, slots=True)
class Event:
    """A note, a chord's note or a rest.

    ``line`` is the layer that holds it and ``staff`` the one on which it is printed. ``step``
    counts written letters from MIDI's lowest C, and is None without a pitch. An event that a repeat
    sign stands for takes its pitch and marks from its ``original``, moved by ``octaves``.
    """

    element: Element
    bar: int
    offset: Time
    duration: Time
    line: Line
    staff: str
    setting: Setting
    marks: int = 0
    step: int | None = None
    alter: float = 0
    octaves: int = 0
    syllable: str = ""
    tied_from: "Event | None" = None
    original: "Event | None" = None

    @property
    def place(self) -> Place:
        return self.bar, self.offset

    @property
    def end(self) -> Place:
        return self.bar, self.offset + self.duration


@dataclass(eq=False, slots=True)
class Bar:
    """A bar's events by layer. ``measure`` is None in the later bars of a long rest or repeat."""

    measure: Element | None
    number: str
    metre: Metre
    key: tuple[int, str] | None
    settings: dict[str, Setting]
    length: Time = 0
    lines: dict[Line, list[Event]] = field(default_factory=dict)

    def events(self) -> list[Event]:
        return [event for line in self.lines.values() for event in line]

    def metre_of(self, staff: str, index: int) -> Metre:
        return self.settings[staff].metre(index) if staff in self.settings else self.metre
