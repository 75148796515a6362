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
EXTENSIONS = {
    ".bif": "bif",
    ".xmlbif": "xmlbif",
    ".bifxml": "xmlbif",
    ".xml": "xmlbif",
    ".xdsl": "xdsl",
    ".pgmx": "pgmx",
}
_UNREAD = (".net", ".uai", ".dsl", ".o3prm")
_NODE = re.compile(rf"(.+?(?:{'|'.join(map(re.escape, [*EXTENSIONS, '.toml']))})(?:\.gz)?):(.+)", re.I)
_SHIPPED = Path(__file__).parent.parent.parent / "published" / "networks"


def shipped() -> list[str]:
    """The networks that are known by name."""
    return sorted(path.stem for path in _SHIPPED.glob("*.toml"))


def located(source: FilePath) -> Path:
    """The file of a shipped network's name, or else the path as it is."""
    name = source.strip().casefold() if isinstance(source, str) else ""
    return _SHIPPED / f"{name}.toml" if name in shipped() else Path(source)


def _uncompressed(path: FilePath) -> Path:
    return Path(re.sub(r"\.gz$", "", Path(path).name, flags=re.I))


def is_foreign(path: FilePath) -> bool:
    """Whether its extension is that of another tool's networks."""
    return _uncompressed(path).suffix.lower() in (*EXTENSIONS, *_UNREAD)


def split_node(source: FilePath) -> tuple[str, str | None]:
    """The file and the node of `alarm.bif:BP` or `burglary:Alarm`. Any other source has no node."""
    name, _, node = str(source).partition(":")
    if node and name.casefold() in shipped():
        return name, node
    match = _NODE.fullmatch(str(source))
    return (match[1], match[2]) if match else (str(source), None)


def open_network(path: FilePath) -> "NetworkFile":
    name = _uncompressed(path := located(path))
    if name.suffix.lower() in _UNREAD:
        raise InputError(
            "symgates reads TOML, BIF, XMLBIF, XDSL and PGMX. Load this format with pgmpy or pyAgrum, and pass the "
            "object to symgates.network."
        )
    module = import_module(f"{__package__}.{EXTENSIONS.get(name.suffix.lower(), 'toml')}")
    file: NetworkFile = module.File(path, name.stem)
    return file
