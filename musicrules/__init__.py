"""Readable rules from piano performances and folk tunes.

Each command has one function here. A function's module loads on first use.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "MusicRulesError": "errors",
    "MusicRulesWarning": "errors",
    "read_notes": "api.notes",
    "align": "api.align",
    "expression_table": "api.expression",
    "feature_table": "api.features",
    "check_corpus": "api.check",
    "convert_tunes": "api.convert",
    "learn_rules": "api.rules",
    "load_rules": "api.rules",
    "save_rules": "api.rules",
    "evaluate": "api.evaluate",
    "cross_validate": "api.comparisons",
    "precision_curve": "api.comparisons",
    "find_subgroups": "api.subgroups",
    "find_subgenres": "api.subgenres",
    "render": "api.render",
    "write_report": "api.report",
    "excerpt": "api.excerpts",
    "plots": "api.figures",
    "rule_tree": "api.figures",
    "list_corpora": "api.corpora",
    "fetch_corpus": "api.corpora",
    "read_table": "api.tables",
    "write_table": "api.tables",
    "demo": "studies.demo",
    "reproduce_widmer": "studies.widmer",
    "reproduce_folk": "studies.folk",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'musicrules' has no attribute {name!r}")
    return getattr(import_module(f"musicrules.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
