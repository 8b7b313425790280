"""The hardware and the versions that the figures belong to."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from beam._core.parallel import use_vector
from benchmarks.speed.peers import Interpreters

_PACKAGES = "numpy scipy pandas scikit-posthocs pymcdm baycomp evalica"
_WITH_OLDER_PANDAS = "bencheval rliable"
_VERSIONS = """import importlib.metadata as m, sys
print(", ".join(f"{name} {m.version(name)}" for name in sys.argv[1].split()))"""
_R_VERSIONS = 'cat(paste0("R ", getRversion(), ", PMCMRplus ", packageVersion("PMCMRplus")))'


def hardware() -> str:
    description = Path("/proc/cpuinfo")
    text = description.read_text() if description.exists() else ""
    model = re.search(r"^model name\s*: (.+)", text, re.MULTILINE)
    parts = [
        model[1] if model else platform.processor(),
        f"{os.cpu_count()} {'virtual cores' if 'hypervisor' in text else 'cores'}",
        f"{platform.system()} {platform.machine()}",
        f"{('portable', 'AVX2', 'AVX-512')[use_vector()]} kernels",
    ]
    return ", ".join(parts)


def versions(interpreters: Interpreters) -> str:
    commands = [
        [sys.executable, "-c", _VERSIONS, _PACKAGES],
        [interpreters.older_pandas, "-c", _VERSIONS, _WITH_OLDER_PANDAS],
        [interpreters.rscript, "-e", _R_VERSIONS],
    ]
    found = (subprocess.check_output(command, text=True).strip() for command in commands)
    return ", ".join([f"Python {platform.python_version()}", *found])
