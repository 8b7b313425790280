"""Run every check against R, then rewrite the stored values and docs/validation.md.

Given the names of modules, such as checks_pairwise, it rewrites only their stored values.
"""

import importlib
import sys
from pathlib import Path
from string import Template

from beam._core.errors import collecting
from r_validation import storage
from r_validation.harness import all_checks, run_live
from r_validation.session import Session

PAGE = Path(__file__).parents[1] / "docs" / "validation.md"
TEMPLATE = Path(__file__).with_name("page.md")


def page(errors, versions, stored):
    """The text of the page. `errors` holds each check with its largest error."""
    groups, notes = {}, {}
    for check, error in errors:
        name = check.row or check.name.partition(",")[0]
        groups.setdefault(name, []).append((check, error))
        if check.note:
            notes.setdefault(name.partition(",")[0], []).append(check.note)
    rows = []
    for name, group in groups.items():
        checks, worst = zip(*group, strict=True)
        sources = dict.fromkeys("our code" if x.against_own_code else x.package for x in checks)
        cases = sum(check.n_cases for check in checks)
        rows.append(f"| {name} | {', '.join(sources)} | {cases:,} | {max(worst):.1g} |")
    total = sum(check.n_cases for check, _ in errors)
    ours = sum(check.n_cases for check, _ in errors if check.against_own_code)
    packages = {check.package for check, _ in errors if not check.against_own_code} - {"stats"}
    return Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        version=versions["base"],
        total=f"{total:,}",
        theirs=f"{total - ours:,}",
        ours=f"{ours:,}",
        stored=f"{stored:,}",
        rows="\n".join(rows),
        packages=", ".join(f"{x} {versions[x]}" for x in sorted(packages, key=str.lower)),
        notes="\n".join(f"- **{name}.** {' '.join(texts)}" for name, texts in notes.items()),
    )


def store(names):
    r = Session()
    for name in names:
        for check in importlib.import_module(f"r_validation.{name}").CHECKS:
            print(check.name, flush=True)
            answered = [(case, answer) for case, answer, _ in run_live(check, r)]
            storage.path_of(check).write_text(storage.select(answered), encoding="utf-8")


def main():
    r, files, worst = Session(), {}, []
    for check in all_checks():
        print(check.name, flush=True)
        cases, answers, errors = zip(*run_live(check, r), strict=True)
        files[storage.path_of(check)] = storage.select(zip(cases, answers, strict=True))
        worst.append((check, max(max(case.values()) for case in errors)))

    storage.FOLDER.mkdir(exist_ok=True)
    for stale in storage.FOLDER.glob("*.jsonl"):
        stale.unlink()
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")
    stored = sum(text.count("\n") for text in files.values())
    versions = {check.package: r.version(check.package) for check, _ in worst}
    PAGE.write_text(page(worst, versions, stored), encoding="utf-8")


if __name__ == "__main__":
    with Session.converting(), collecting():  # The random tables raise many warnings.
        if sys.argv[1:]:
            store(sys.argv[1:])
        else:
            main()
