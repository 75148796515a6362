"""Grammars and templates are compiled once and kept beside Python's bytecode, where Python keeps any."""

import os
import sys
from importlib.util import cache_from_source


def folder() -> str | None:
    """That of this module's own bytecode, which is as much to be trusted as the package itself."""
    path = os.path.dirname(cache_from_source(__file__))
    return path if not sys.dont_write_bytecode and os.access(path, os.W_OK) else None


def parser_file(name: str) -> str | bool:
    """For Lark, which builds the parser anew if the file is amiss or is for another grammar."""
    return (
        os.path.join(path, f"{name}.{sys.implementation.cache_tag}.parser") if (path := folder()) else False
    )
