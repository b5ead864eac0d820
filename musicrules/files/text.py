"""Bytes to text, for every text format."""

from charset_normalizer import from_bytes

from musicrules.errors import ReadError

_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def decode(data: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 or Western Windows text, without its byte-order mark."""
    # Music notation looks like noise to the detector, so no reading is rejected as too messy.
    readings = from_bytes(data, cp_isolation=_USUAL_ENCODINGS, threshold=100.0)
    if not readings:
        raise ReadError(name, "not text in a usual encoding; save it as UTF-8")
    # The detector ranks "HÃ¶Ã¶k" above "Höök", but bytes are not valid UTF-8 by chance.
    return str(min(readings, key=lambda reading: reading.encoding != "utf_8"))
