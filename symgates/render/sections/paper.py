"""What the parts of a text about one gate share: the language, the labels and the width of a line."""

from collections.abc import Sequence
from typing import Any

from symgates.catalogue import title_of
from symgates.model.gate import Model
from symgates.render.formulas.languages import Latex, Markdown
from symgates.render.latex.labels import as_label, checked_label
from symgates.render.latex.sentences import in_clauses, in_words
from symgates.render.latex.spelling import breakable_text, finished
from symgates.render.mathematics.displays import SLIDE, Display, checked_width
from symgates.render.templates import fill

OWN_WIDTH = 480.0  # in points, the line of a document of our own


class Paper:
    """In `latex` or `markdown`. Every label starts with `label`."""

    def __init__(
        self,
        model: Model,
        format: str,
        label: str | None = None,
        width: float | None = None,
        bare: bool = False,
        standalone: bool = False,
    ) -> None:
        self.model, self.format, self.bare, self.standalone = model, format, bare, standalone
        self.is_latex = format == "latex"
        self.language = Latex(model) if self.is_latex else Markdown(model)
        self.width = checked_width(width) or (
            OWN_WIDTH if standalone else SLIDE if bare and self.is_latex else None
        )
        self.prefix = checked_label(label or as_label("gate", f"{model.name} {model.calculus.label}"))
        title = title_of(model.name)
        self.name = self.words(title if title.lower().endswith("gate") else f"{title} gate")

    def words(self, text: str) -> str:
        return breakable_text(text) if self.is_latex else self.language.words(text)

    def emphasised(self, text: str) -> str:
        return rf"\emph{{{self.words(text)}}}" if self.is_latex else f"*{self.words(text)}*"

    def label(self, part: str) -> str:
        return f"{self.prefix.removesuffix(':')}:{part}"

    def frame_options(self, part: str, caption: str) -> dict[str, Any]:
        own = {"bare": True} if self.bare else {"caption_latex": caption, "label": self.label(part)}
        return own | {"standalone": self.standalone, "is_part": True}

    def shown(self, display: Display) -> str:
        return display.latex if self.is_latex else display.markdown

    def conventions(self, display: Display) -> list[str]:
        return display.conventions if self.is_latex else display.markdown_conventions

    def filled(self, template: str, packages: Sequence[str] = (), **values: Any) -> str:
        text = fill(
            template,
            paper=self,
            model=self.model,
            layout=f"section/{self.format}.j2",
            in_words=in_words,
            in_clauses=in_clauses,
            **values,
        )
        return finished(text, self.standalone, packages) if self.is_latex else text
