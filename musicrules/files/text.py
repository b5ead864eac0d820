"""Bytes to text, for every text format."""

from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, otherwise: str = "mac_roman") -> str:
    """Decode UTF-8, UTF-16 or Western Windows text, without its byte-order mark.

    Text that is none of these is read as ``otherwise``, in which every byte must be a character.
    """
    # Notation and tables look like noise, and one accent says little about a language. So no
    # sample is judged (chunk_size=0), and the first encoding in which the bytes are valid wins.
    readings = from_bytes(
        data,
        steps=1,
        chunk_size=0,
        cp_isolation=[*_ENCODINGS, otherwise],
        preemptive_behaviour=False,
    )
    return str(readings[0])
