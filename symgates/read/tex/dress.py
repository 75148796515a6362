"""The commands that only set the look of a table, each as the macro that takes it off."""

from symgates.read.tex.macros import Macro

# The commands of each signature that leave only their last argument, and those that leave nothing.
_WRAPPERS = {
    "{": "ensuremath textbf emph underline uline hl boxed fbox bm boldsymbol mathbf hbox centerline llap rlap clap "
    "mathllap mathrlap mathclap ovalbox shadowbox doublebox textup textsl textmd",
    "[{": "makecell thead shortstack num tablenum smash rothead",
    "[[{": "makebox framebox mathmakebox",
    "[{{": "textcolor colorbox rotatebox pbox",
    "[[[{{": "parbox",
    "{[[{": "raisebox scalebox adjustbox",
    "[{{{": "fcolorbox",
    "*{{{": "resizebox",
}
_ASIDES = {
    "": "hline hdashline endhead endfirsthead endfoot endlastfoot centering raggedright raggedleft arraybackslash "
    "bfseries itshape scshape sffamily ttfamily normalfont bf it em rm boldmath tiny scriptsize footnotesize small "
    "normalsize large Large strut hfill xspace newpage morecmidrules relax",
    "[": "toprule midrule bottomrule addlinespace footnotemark pagebreak nopagebreak bigstrut",
    "[{": "cline hhline noalign rowcolor cellcolor color label phantom hphantom vphantom footnote tnote "
    "arrayrulecolor cdashline Xhline",
    "*[{": "caption hspace vspace",
    "[({": "cmidrule",
    "[{{": "rule",
    "{{{": "specialrule",
}
DRESS = {name: Macro(f" #{len(own)} ", own) for own, names in _WRAPPERS.items() for name in names.split()}
DRESS |= {name: Macro("", own) for own, names in _ASIDES.items() for name in names.split()}
DRESS |= dict.fromkeys(["diagbox", "backslashbox"], Macro("#2 / #3", "[{{"))
DRESS |= dict.fromkeys(["SI", "qty"], Macro(" #2 #3 ", "[{{")) | {"percent": Macro(r"\%")}
DRESS |= {"multirow": Macro(" \0#2\0#6 ", "[{[{[{"), "multirowcell": Macro(" \0#1\0#4 ", "{[[{")}
