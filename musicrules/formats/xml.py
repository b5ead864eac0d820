"""Parse XML without entities, a DTD or the network."""

from lxml import etree

from musicrules.errors import ReadError

Element = etree._Element


def parse_xml(data: bytes, name: str) -> Element:
    """Give the root element. libxml2 limits the depth to 256."""
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        cause = " ".join(str(error.msg).rsplit(", line ", 1)[0].split())
        raise ReadError(name, f"not well-formed XML: {cause}", f"line {error.lineno}") from None
