"""Rule learning on any table. Nothing here knows of music.

The estimators follow scikit-learn's conventions. Importing it is slow, so each name loads on
first use, and the algorithms behind the estimators do not need it.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Condition": "conditions",
    "Counts": "rules",
    "Rule": "rules",
    "RuleSet": "rules",
    "HighLow": "estimators",
    "PLCG": "estimators",
    "Ripper": "estimators",
    "SequentialCovering": "estimators",
    "CN2SD": "cn2sd",
    "RuleSearch": "search",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
