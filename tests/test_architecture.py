import ast
import subprocess
import sys
from pathlib import Path

import pytest

import beam
from tests.support.tables import EXAMPLE

LAYERS = [
    ["_ext"],
    ["_core"],
    ["stats"],
    ["cards", "mcda"],
    ["io"],
    ["analysis"],
    ["plot", "r"],
    ["publish"],
    ["cli"],
]
LEVEL = {package: level for level, packages in enumerate(LAYERS) for package in packages}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [f"{prefix}{alias.name}".split(".") for alias in node.names]
            yield from (
                name[1] if len(name) > 1 else "publish" for name in names if name[0] == "beam"
            )


@pytest.mark.parametrize("package", list(LEVEL)[1:])
def test_imports_point_one_way(package):
    files = list((Path(beam.__file__).parent / package).glob("*.py"))
    used = {other for path in files for other in imported_packages(path)} - {package}
    assert used
    assert {other for other in used if LEVEL[other] >= LEVEL[package]} == set()


def loaded_by(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stderr.split()
    )


@pytest.mark.parametrize(
    "code",
    [
        "import beam",
        "from beam.cli import main; main(['--help'])",
        "import beam; beam.stats, beam.mcda, beam.rank",
    ],
)
def test_heavy_packages_are_not_imported_early(code):
    modules = loaded_by(code)
    assert "beam" in modules
    assert modules & {"pandas", "scipy.stats", "matplotlib"} == set()


def test_compare_imports_only_what_it_needs():
    arguments = [
        "compare",
        str(EXAMPLE / "clustering.csv"),
        "--metric",
        "ari",
        "--on-missing",
        "available",
    ]
    assert (
        loaded_by(f"from beam.cli import main; main({arguments})")
        & {"scipy.stats", "matplotlib", "jinja2"}
        == set()
    )
