"""Say which files of a folder or archive were not read, unless they are its paperwork."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from musicrules.collection.source import Source
from musicrules.errors import some, warn
from musicrules.formats.registry import FORMAT_OF, UNREAD

_PAPERWORK = re.compile(
    r"\..*|~\$.*|thumbs\.db|desktop\.ini|icon\r|makefile"
    r"|(read.?me|licen[cs]e|copying|citation|changelog|changes|authors|notice|version)\b.*"
    r"|.*\.(md|rst|txt|rtf|docx?|odt|html?|css|js|tex|bib|cff|log|json|ya?ml|toml|ini|cfg"
    r"|csv|tsv|tab|xls[xm]?|ods|parquet|arff|py|ipynb|r|m|sh)",
    re.IGNORECASE | re.DOTALL,
)
_OTHER_TABLES = (".txt", ".tab", ".xls", ".xlsm", ".ods", ".numbers")


def report_leftovers(files: Iterable[Source], wanted: Collection[str]) -> None:
    """Give one note for each reason. ``wanted`` are the extensions that were looked for."""
    by_reason = defaultdict(list)
    reason_for = _why_no_table if FORMAT_OF.keys().isdisjoint(wanted) else _why_no_music
    for source in files:
        if reason := reason_for(source):
            by_reason[reason].append(source.file)
    for reason, names in by_reason.items():
        warn(f"passed over {some(names)}: {reason}")


def _why_no_music(source: Source) -> str:
    if _PAPERWORK.fullmatch(source.file.rpartition("/")[2]):
        return ""
    if source.suffix in FORMAT_OF:
        return "a performance, and tunes are needed"
    return source.problem or UNREAD.get(source.suffix, "not a known kind of music file")


def _why_no_table(source: Source) -> str:
    is_table = source.suffix in _OTHER_TABLES and "readme" not in source.file.lower()
    return "save a table as .csv or .xlsx to have it read" if is_table else ""
