"""The command line. Each command imports what it needs when it runs, so that --help is quick."""

from beam.cli._analyses import compare, difficulty, gaps, rank, run
from beam.cli._group import main
from beam.cli._information import cite, example, metric

for _command in (rank, compare, gaps, difficulty, run, metric, example, cite):
    main.add_command(_command)

__all__ = ["main"]
