"""Real runs of pdflatex, for tests of what goes into a paper."""

import re
import subprocess

from manual import needs_program


def paper(*fragments, options="10pt"):
    """An article that loads only what the fragments' comments ask for."""
    needs = [line for it in fragments for line in it.splitlines() if line.startswith("% Needs")]
    packages = dict.fromkeys(re.findall(r"\\usepackage\S+", " ".join(needs)))
    return "\n".join(
        [
            rf"\documentclass[{options}]{{article}}",
            *packages,
            r"\begin{document}",
            *fragments,
            r"\end{document}",
        ]
    )


def typeset(source, folder, runs=2):
    """The text of each page. An error, a missing glyph or anything that sticks out of the page fails the test."""
    needs_program("pdflatex")
    needs_program("pdftotext")
    (folder / "paper.tex").write_text(source, "utf-8")
    for _ in range(runs):
        command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
        status = subprocess.run(command, cwd=folder, capture_output=True).returncode
        log = (folder / "paper.log").read_text("latin-1")
        assert status == 0, log[-1500:]
    assert re.findall(r"^(?:Overfull|Missing character|LaTeX Warning: Float too large).*", log, re.M) == []
    text = subprocess.run(
        ["pdftotext", "-layout", "paper.pdf", "-"], cwd=folder, capture_output=True, check=True
    )
    return text.stdout.decode().split("\f")[:-1]
