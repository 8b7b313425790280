"""Compile each beam_ext/NAME.pyx as beam._ext.NAME.

Cython's support code is compiled once, as beam._ext._cython, and the kernels share it.
BEAM_BOUNDSCHECK=1 builds with Cython's bounds checks on.
"""

import os
import sys
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("beam_ext")
SHARED = "beam._ext._cython"
CHECKED = os.environ.get("BEAM_BOUNDSCHECK") == "1"
# No fused multiply-add, so that every processor rounds alike.
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]
SHARED_FLAGS = [] if sys.platform == "win32" else ["-O2", "-g0"]

extensions = [
    Extension(
        f"beam._ext.{source.stem}",
        [source.as_posix()],
        include_dirs=[str(KERNELS), np.get_include()],
        depends=[header.as_posix() for header in sorted(KERNELS.glob("*.h"))],
        extra_compile_args=FLAGS,
    )
    for source in sorted(KERNELS.glob("*.pyx"))
]

setup(
    ext_modules=cythonize(
        [Extension(SHARED, [], extra_compile_args=SHARED_FLAGS), *extensions],
        shared_utility_qualified_name=SHARED,
        include_path=[str(KERNELS)],
        build_dir="build/checked" if CHECKED else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "binding": False,
            "auto_pickle": False,
        },
    ),
    options={
        "build": {"build_base": "build/checked" if CHECKED else "build"},
        "build_ext": {"parallel": os.cpu_count() or 1},
    },
)
