"""Bytes to text, for every text format."""

from charset_normalizer import from_bytes

from musicrules.errors import ReadError

_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 or Western Windows text, without its byte-order mark."""
    # Music notation looks like noise to the detector, so no reading is rejected as too messy.
    best = from_bytes(data, cp_isolation=_USUAL_ENCODINGS, threshold=100.0).best()
    if best is None:
        raise ReadError(name, "not text in a usual encoding; save it as UTF-8")
    return str(best)
