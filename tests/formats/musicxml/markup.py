"""Write small MusicXML scores, and list what was read from them."""

import io
import zipfile

from musicrules.formats.musicxml.reader import read_musicxml

COMMON_TIME = "<time><beats>4</beats><beat-type>4</beat-type></time>"
REPEAT = '<barline><repeat direction="backward"/></barline>'
SLUR = '<notations><slur type="{}"/></notations>'.format


def note(name="C4", duration=4, more="", attributes=""):
    pitch = f"<pitch><step>{name[0]}</step><octave>{name[1]}</octave></pitch>"
    return f"<note {attributes}>{pitch}<duration>{duration}</duration>{more}</note>"


def direction(content):
    content = content if content.startswith("<") else f"<words>{content}</words>"
    return f"<direction><direction-type>{content}</direction-type></direction>"


def backup(duration):
    return f"<backup><duration>{duration}</duration></backup>"


def ending(number, kind="start"):
    side = "left" if kind == "start" else "right"
    return f'<barline location="{side}"><ending number="{number}" type="{kind}"/></barline>'


def document(*bars, divisions=1, attributes=COMMON_TIME, head=""):
    opening = f"<attributes><divisions>{divisions}</divisions>{attributes}</attributes>"
    measures = "".join(
        f'<measure number="{row + 1}">{"" if row else opening}{bar}</measure>'
        for row, bar in enumerate(bars)
    )
    parts = '<part-list><score-part id="P1"><part-name>Flûte</part-name></score-part></part-list>'
    return f'<score-partwise>{head}{parts}<part id="P1">{measures}</part></score-partwise>'


def read(*bars, **options):
    return read_musicxml(document(*bars, **options).encode(), "a.xml")


def events(score):
    columns = score.onset_quarter, score.duration_quarter, score.notes["pitch"]
    return list(zip(*(column.tolist() for column in columns), strict=True))


def markings(score):
    return score.markings[["kind", "text", "onset_tick", "duration_tick"]].tolist()


def zipped(members):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return saved.getvalue()
