import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

import beam
from beam._core.registry import ANALYSES
from tests.support.tables import EXAMPLE

ROOT = Path(beam.__file__).parent
LAYERS = [
    ["_ext"],
    ["_core"],
    ["stats"],
    ["cards", "mcda"],
    ["data"],
    ["io", "plot", "r"],
    ["analysis"],
    ["publish"],
    ["cli", "_beamstats"],
]
LEVEL = {package: level for level, packages in enumerate(LAYERS) for package in packages}
MODULES = sorted(
    path.relative_to(ROOT).as_posix()
    for package in list(LEVEL)[1:]
    for path in (ROOT / package).rglob("*.py")
)


def layer_of(parts):
    return parts[0] if parts[0] in LEVEL else "publish"


def test_no_imports_form_a_circle():
    """This includes imports inside functions and under TYPE_CHECKING."""
    names = {tuple(x.removesuffix(".py").removesuffix("/__init__").split("/")): x for x in MODULES}

    def module_of(parts):
        return names.get(tuple(parts)) or names.get(tuple(parts[:-1]))

    graph = {x: set(map(module_of, imports_of(x))) - {None, x} for x in MODULES}
    assert "data/_scores.py" in graph["data/_table.py"]
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def tree_of(module):
    return ast.parse((ROOT / module).read_text(encoding="utf-8"))


def imports_of(module):
    """The parts of each name in beam that the module imports, without the leading `beam`."""
    for node in ast.walk(tree_of(module)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [f"{prefix}{alias.name}".split(".") for alias in node.names]
            yield from (name[1:] or ["publish"] for name in names if name[0] == "beam")


def test_imports_point_one_way():
    assert "analysis/_compare/figures.py" in MODULES
    upward = [
        (module, ".".join(name))
        for module in MODULES
        for name in imports_of(module)
        if (own := layer_of(module.split("/"))) != (other := layer_of(name))
        and LEVEL[other] >= LEVEL[own]
    ]
    assert upward == []


def is_presentation(module):
    return module.startswith(("plot/", "r/", "publish/")) or module.endswith("figures.py")


def test_presentation_reads_no_private_attribute_of_a_result():
    private = [
        f"{module}:{node.lineno} {node.attr}"
        for module in filter(is_presentation, MODULES)
        for node in ast.walk(tree_of(module))
        if isinstance(node, ast.Attribute)
        and re.match("_[a-z]", node.attr)
        and not (isinstance(node.value, ast.Name) and node.value.id in ("self", "cls"))
    ]
    assert private == []


def test_generic_machinery_names_no_analysis_but_the_tables_of_scores():
    folders = {each.package.rpartition(".")[2] for each in ANALYSES.values()}
    public = {name for each in ANALYSES.values() for name in each.classes}
    found = [
        (module, ".".join(name))
        for module in MODULES
        if module.split("/")[0] in ("plot", "r", "publish", "cli", "_beamstats")
        for name in imports_of(module)
        if name[0] == "analysis" and (set(name) & (folders | public))
    ]
    assert found == [
        ("_beamstats/extras.py", "analysis._results.figures.cell_data"),
        ("publish/_report.py", "analysis._results.compute.score_tables"),
    ]


def test_every_warning_is_made_as_a_note():
    """A string that is written inside `warn([...])` would have no code."""
    bare = [
        f"{module}:{node.lineno}"
        for module in MODULES
        for node in ast.walk(tree_of(module))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "warn"
        for item in getattr(node.args[0], "elts", ())
        if isinstance(item, ast.Constant | ast.JoinedStr | ast.BinOp)
    ]
    assert bare == []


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
