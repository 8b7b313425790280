"""``python -m beam``."""

from beam.cli import main

main(prog_name="beam")
