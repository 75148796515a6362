"""XML, with no entity expanded."""

from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from symgates.errors import InputError, brief
from symgates.model.variables import label
from symgates.read.files import read_bytes


def read_xml(path: Path) -> Element:
    data = read_bytes(path)
    try:
        root: Element = ElementTree.fromstring(data)
    except DefusedXmlException:
        raise InputError(
            "it declares XML entities, which are never expanded. Write their text out."
        ) from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"this is not valid XML: {brief(error, 200)}.") from None
    return root


def texts_of(element: Element, tag: str) -> list[str]:
    return [label("".join(found.itertext())) for found in element.findall(tag)]


def text_of(element: Element, tag: str, default: str | None = None) -> str:
    """The text of the one child with that tag."""
    found = texts_of(element, tag) or ([] if default is None else [default])
    if len(found) != 1:
        raise InputError(f"<{element.tag}> needs one <{tag}>, and has {len(found)}.")
    return found[0]
