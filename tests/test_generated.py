"""The folder generated/ is what its script builds today."""

import runpy

from manual import ROOT

MEND = "run: python generated/rebuild.py"


def test_generated_is_fresh_and_holds_nothing_else():
    script = runpy.run_path(str(ROOT / "generated" / "rebuild.py"))
    fresh = dict(script["files"]())
    assert script["present"]() == fresh.keys(), MEND
    assert [path.name for path, text in fresh.items() if path.read_text("utf-8") != text] == [], MEND
    assert script["picture_is_fresh"](), MEND
