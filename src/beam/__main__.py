"""``python -m beam``."""

from beam.cli import main

if __name__ == "__main__":
    main(prog_name="beam")
