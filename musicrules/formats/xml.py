"""Parse XML without entities, a DTD or the network."""

from lxml import etree

from musicrules.errors import ReadError

Element = etree._Element
MAX_MARKUP = 4_000_000
"""The most tags, attributes and entities. Each takes up to 300 bytes once it is parsed."""


def parse_xml(data: bytes, name: str) -> Element:
    """Give the root element. libxml2 limits the depth to 256."""
    if len(data) > MAX_MARKUP and sum(map(data.count, (b"<", b"=", b"&"))) > MAX_MARKUP:
        raise ReadError(name, f"more than the limit of {MAX_MARKUP:,} XML tags and attributes")
    data, parser = data.lstrip(b" \t\r\n"), _parser(recover=False)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:  # type: ignore[attr-defined]
            raise MemoryError from None
        # Ids that are repeated or misspelt do no harm. ``collect_ids=False`` would load the DTD.
        faults = {each.type_name for each in parser.error_log.filter_from_errors()}
        if faults and faults <= {"DTD_ID_REDEFINED", "DTD_XMLID_VALUE"}:
            return etree.fromstring(data, _parser(recover=True))
        cause = " ".join(str(error.msg).rsplit(", line ", 1)[0].split())
        raise ReadError(name, f"not well-formed XML: {cause}", f"line {error.lineno}") from None


def _parser(*, recover: bool) -> etree.XMLParser:
    return etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
        recover=recover,
    )
