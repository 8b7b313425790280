"""The entry point of the `beam` command and of ``python -m beam``."""

import gc
import os


def run() -> None:
    # Searching the imported packages for garbage, as they load and again at exit, would take a
    # fifth of a typical run.
    gc.set_threshold(1_000_000)
    # pandas uses pyarrow if it is installed, and pyarrow's own allocator reserves a gigabyte of
    # address space, which counts against a cluster's cap on memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    from beam.cli import main

    try:
        main(prog_name="beam")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
