"""Rebuild everything else in this folder: python generated/rebuild.py"""

import hashlib
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageOps, PngImagePlugin

import symgates as sg

FOLDER = Path(__file__).resolve().parent
PICTURE, PICTURED = FOLDER / "alarm.png", FOLDER.parent / "docs" / "examples" / "alarm.toml"
IN_EVERY_TARGET = ("leaky-noisy-or", "noisy-max", "uncertain-max", "uncertain-k-of-n")
EXTENSIONS = {"numpy": "py", "c": "c", "r": "R"}
FOR_ANY_N = ("leaky-noisy-or", "noisy-majority")
ALL_EXTENSIONS = EXTENSIONS | {"python": "py", "jax": "py", "torch": "py", "stan": "stan"}


def files() -> Iterator[tuple[Path, str]]:
    """The path and the text of each generated file."""
    for name in sg.gates():
        gate, module = sg.gate(name), name.replace("-", "_")
        yield FOLDER / "latex" / f"{name}.tex", gate.table().render("latex")
        yield FOLDER / "python" / f"{module}.py", gate.code("python")
        if name in IN_EVERY_TARGET:
            for target, extension in EXTENSIONS.items():
                yield FOLDER / target / f"{module}.{extension}", gate.code(target)
        if name in FOR_ANY_N:
            for target, extension in ALL_EXTENSIONS.items():
                yield FOLDER / target / f"{module}_any_n.{extension}", gate.code(target, any_n=True)
    report = sg.verify()
    yield FOLDER / "verification.md", report.render("markdown")
    yield FOLDER / "latex" / "verification.tex", report.render("latex")


def present() -> set[Path]:
    """The files that are here now, apart from this script, the picture and Python's caches."""
    paths = {path for path in FOLDER.rglob("*") if path.is_file() and "__pycache__" not in path.parts}
    return paths - {Path(__file__).resolve(), PICTURE}


def digest() -> str:
    """Of the LaTeX that the README's picture shows. Its pixels differ between versions of the tools."""
    return hashlib.sha256(sg.gate(PICTURED).section().render("latex", standalone=True).encode()).hexdigest()


def picture_is_fresh() -> bool:
    return PICTURE.exists() and Image.open(PICTURE).info.get("source") == digest()


def draw_picture() -> None:
    """The pages side by side. It needs pdflatex and pdftoppm."""
    with tempfile.TemporaryDirectory() as folder:
        sg.gate(PICTURED).section().save(Path(folder, "section.pdf"))
        subprocess.run(["pdftoppm", "-gray", "-r", "120", "section.pdf", "page"], cwd=folder, check=True)
        pages = [Image.open(path).copy() for path in sorted(Path(folder).glob("page*"))]
    width, height = pages[0].size
    sheet = Image.new("L", (width * len(pages), height), "white")
    for place, page in enumerate(pages):
        sheet.paste(page, (place * width, 0))
    sheet = ImageOps.expand(sheet.crop(ImageOps.invert(sheet).getbbox()), 30, "white")
    notes = PngImagePlugin.PngInfo()
    notes.add_text("source", digest())
    sheet.quantize(16).save(PICTURE, pnginfo=notes, optimize=True)


def rebuild() -> None:
    fresh = dict(files())
    for path in present() - fresh.keys():
        path.unlink()
    for path, text in fresh.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    if not picture_is_fresh():
        draw_picture()


if __name__ == "__main__":
    rebuild()
