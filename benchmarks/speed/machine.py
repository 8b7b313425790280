"""The hardware and the versions that the figures belong to."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from beam._core.parallel import use_vector

_PACKAGES = ("beam-stats", "numpy", "scipy", "pandas", "scikit-posthocs", "pymcdm")


def hardware() -> str:
    description = Path("/proc/cpuinfo")
    text = description.read_text() if description.exists() else ""
    model = re.search(r"^model name\s*: (.+)", text, re.MULTILINE)
    parts = [
        model[1] if model else platform.processor(),
        f"{os.cpu_count()} {'virtual ' * ('hypervisor' in text)}cores",
        f"{platform.system()} {platform.machine()}",
        f"{'AVX2' if use_vector() else 'portable'} kernels",
    ]
    return ", ".join(parts)


def versions() -> str:
    from rpy2 import robjects

    r, pmcmr = robjects.r('c(format(getRversion()), format(packageVersion("PMCMRplus")))')
    packages = (f"{name} {version(name)}" for name in _PACKAGES)
    python = f"Python {platform.python_version()}"
    return ", ".join([python, *packages, f"R {r}", f"PMCMRplus {pmcmr}"])
