"""The examples of docs/r.md: the Python ones through rpy2, the R ones through reticulate."""

import os
import subprocess
import sys

from tests.support.manual import ROOT, blocks, run_page

PAGE = ROOT / "docs/r.md"


def test_the_page_on_r(r, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_page(PAGE) > 0
    code = "\n".join(text for language, _, text in blocks(PAGE) if language == "r")
    assert "stopifnot" in code
    (tmp_path / "page.R").write_text(code, encoding="utf-8")
    environment = os.environ | {"RETICULATE_PYTHON": sys.executable}
    for script in ("check.R", "page.R"):
        run = subprocess.run(
            ["Rscript", "--vanilla", script], capture_output=True, text=True, env=environment
        )
        assert run.returncode == 0, run.stderr
