"""What a class of tunes is, as far as its column or the names of the classes tell."""

import re
import unicodedata
from collections.abc import Collection

from musicrules.tables.schema import USUAL_TARGETS

_WORDS = {
    "people": """african american asian australian austrian balkan basque breton british bulgarian
        canadian catalan chinese czech danish dutch english european finnish flemish french german
        greek hungarian indian irish italian japanese jewish korean macedonian nordic norwegian
        polish portuguese romanian russian scandinavian scottish serbian slovak spanish swedish
        swiss turkish ukrainian welsh""",
    "place": """africa afrika albania america amerika appalachia armenia asia asien australia
        austria balkans bavaria bayern belgium brazil britain brittany bulgaria canada china
        croatia czechia denmark deutschland elsass england estonia europa europe finland flanders
        france frankreich germany greece hessen holland hungary iceland india iran ireland irland
        israel italia italien italy japan jugoslawien korea latvia lithuania lothringen luxembourg
        luxemburg macedonia mexico mitteleuropa nederland netherlands niederlande nordeuropa norway
        oesterreich ostasien osterreich osteuropa poland polen portugal quebec romania rumaenien
        russia russland sachsen scandinavia schweiz scotland serbia shetland slovakia slovenia spain
        suedeuropa suedosteuropa sverige sweden switzerland tirol turkey uk ukraine ungarn usa wales
        westeuropa yugoslavia""",
    "makam": """acemasiran acemkurdi bayati bestenigar beyati buselik cargah evic ferahfeza hicaz
        hicazkar hijaz huseyni huzzam isfahan karcigar kurdi kurdilihicazkar mahur muhayyer
        muhayyerkurdi nahawand neva nihavend nihavent nikriz rast saba segah sehnaz sikah
        sultaniyegah suzinak tahir ussak""",
    "type": """air ballad barndance bourree carol dance fling gavotte halling hornpipe hymn jig
        lament lullaby march mazurka minuet polka polska reel schottische shanty slide song
        strathspey tango waltz""",
}
_COLUMNS = {
    "place": "area book city collection country county district origin place province region",
    "makam": "makam maqam",
    "type": "dance genre rhythm type",
    "family": "family",
    "composer": "composer",
}
_WITH_THE = re.compile(r"(?i)(balkans|netherlands|uk|usa|united \w+|(north|south)?(east|west)?)")
_NO_NAMES = {"misc", "mixed", "none", "other", "others", "rest", "unknown", "various"}


def predicate(name: str, column: str | None, classes: Collection[str]) -> str | None:
    """Say that tunes are of a class; None if only its column's name can say what that means.

    Examples
    --------
    >>> predicate("Uppland", "label", ["Uppland", "Norway"]), predicate("waltz", None, ["waltz"])
    ('are from Uppland', 'are waltzes')
    """
    if column and column.casefold() not in USUAL_TARGETS:
        named = (kind for kind, words in _COLUMNS.items() if _keys(column)[-1] in words.split())
        if not (kind := next(named, "")):
            return None
    else:
        kinds = [*map(_kind, classes or [name])]
        kind = next((own for own in _WORDS if 2 * kinds.count(own) >= len(kinds)), "")
    if name.casefold() in _NO_NAMES:
        kind = ""
    if kind in ("people", "place") and _kind(name) == "people":
        return f"are {name}"
    if kind == "place" or (kind == "people" and _kind(name) == "place"):
        return f"are from {'the ' * bool(_WITH_THE.fullmatch(name))}{name}"
    if kind == "type":
        return f"are {_plural(name)}" if _kind(name) == kind else f"are of the type “{name}”"
    said = {"makam": "are in makam {}", "composer": "are by {}", "family": "are in the family “{}”"}
    return said.get(kind, "are in the group “{}”").format(re.sub("(?i)^makam ", "", name))


def _keys(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    return re.findall("[a-z0-9]+", plain) or [""]


def _kind(name: str) -> str:
    """The last word tells, as in "slip jig" and "SE Europe"; in a list, that of any item."""
    heads = {_keys(part)[-1] for part in name.split(",")}
    for kind, words in _WORDS.items():
        known = words.split()
        if heads & {*known, *(map(_plural, known) if kind == "type" else ())}:
            return kind
    return ""


def _plural(noun: str) -> str:
    if noun.casefold().endswith("s"):
        return noun
    return re.sub("y$", "ie", noun) + "e" * noun.endswith(("ch", "z")) + "s"
