"""The HTML templates. Whatever they are given is escaped unless they say otherwise."""

import json
import math
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

UNDEFINED = "–"


def _formatted(value: float | None, form: str) -> str:
    return UNDEFINED if value is None or math.isnan(value) else format(value, form)


_ENVIRONMENT = Environment(
    loader=PackageLoader("musicrules.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters["number"] = _formatted
_ENVIRONMENT.filters["json"] = partial(json.dumps, separators=(",", ":"))
template = _ENVIRONMENT.get_template
