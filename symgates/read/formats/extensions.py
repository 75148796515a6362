"""The one place that tells a network's format from the name of its file."""

import re
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from symgates.errors import InputError
from symgates.read.files import FilePath

if TYPE_CHECKING:
    from symgates.read.formats.nodes import NetworkFile

# Each format is a module of this package, with a class `File`.
EXTENSIONS = {".bif": "bif", ".xmlbif": "xmlbif", ".bifxml": "xmlbif", ".xml": "xmlbif", ".xdsl": "xdsl"}
_UNREAD = (".net", ".uai", ".dsl", ".o3prm")
_NODE = re.compile(rf"(.+?(?:{'|'.join(map(re.escape, [*EXTENSIONS, '.toml']))})(?:\.gz)?):(.+)", re.I)


def _uncompressed(path: FilePath) -> Path:
    return Path(re.sub(r"\.gz$", "", Path(path).name, flags=re.I))


def is_foreign(path: FilePath) -> bool:
    """Whether its extension is that of another tool's networks."""
    return _uncompressed(path).suffix.lower() in (*EXTENSIONS, *_UNREAD)


def split_node(source: FilePath) -> tuple[str, str | None]:
    """The file and the node of `alarm.bif:BP`. Any other source has no node."""
    match = _NODE.fullmatch(str(source))
    return (match[1], match[2]) if match else (str(source), None)


def open_network(path: FilePath) -> "NetworkFile":
    name = _uncompressed(path)
    if name.suffix.lower() in _UNREAD:
        raise InputError(
            "symgates reads TOML, BIF, XMLBIF and XDSL. Load this format with pgmpy or pyAgrum, and pass the "
            "object to symgates.network."
        )
    module = import_module(f"{__package__}.{EXTENSIONS.get(name.suffix.lower(), 'toml')}")
    file: NetworkFile = module.File(Path(path), name.stem)
    return file
