"""The commands that analyse a table."""

from functools import partial
from pathlib import Path
from typing import Any

import click

import beam
from beam._core.errors import BeamError, collecting
from beam._core.vocabulary import NORMALIZATIONS, RULES
from beam.cli import _options
from beam.cli._options import names, one_of, per_metric

_OBJECTIVE = "equal, entropy, std, critic, merec"


def _numbers(flags: dict[str, Any], name: str) -> Any:
    from beam._core.checks import ratio

    return per_metric(flags[name], f"--{name}", partial(ratio, name=f"A value of --{name}"))


def _bounds(text: str) -> Any:
    from beam._core.checks import ratio

    if text.lower() == "card":
        return "card"
    if text.count(":") != 1:
        raise BeamError(f"--bounds takes card or METRIC=LOW:HIGH, not {text!r}.")
    return [ratio(end, "A bound") if end else None for end in text.split(":")]


def _weighting(flags: dict[str, Any]) -> dict[str, Any]:
    from beam._core.checks import ratio

    given, judged = flags["weights"], flags["comparisons"]
    if len(given) == 1 and given[0].isalpha():
        weights = given[0].lower()
    else:
        weights = _numbers(flags, "weights") if given else "ahp" if judged else "equal"
    rows = judged and [
        [ratio(x, "A comparison") for x in row.split(",")] for row in judged.split(";")
    ]
    return {"weights": weights, "comparisons": rows or None}


@click.command()
@_options.metrics
@one_of(
    "--on-missing",
    among=("error", "available", "worst", "impute"),
    help="For a tool with no score at all for a metric.",
)
@one_of(
    "--method", among=("saw", "topsis", "vikor", "promethee_ii", "comet"), help="The aggregation."
)
@names(
    "--weights",
    metavar="HOW",
    help=f"{_OBJECTIVE}, ahp, or values: 3,1 or ari=3,runtime=1.  [default: equal]",
)
@click.option("--comparisons", metavar="MATRIX", help='For AHP, row by row: "1,3;1/3,1".')
@names(
    "--across-datasets",
    metavar="RULE",
    help=f"card, rank, {', '.join(RULES)}; for all, or METRIC=RULE.  [default: card]",
)
@names(
    "--normalization",
    metavar="HOW",
    help=f"{', '.join(NORMALIZATIONS)}; for all, or METRIC=HOW.  [default: the card's]",
)
@names("--bounds", metavar="ENDS", help="Anchor the scales: card, or METRIC=LOW:HIGH.")
@names("--baselines", metavar="METRIC=X", help="The score of chance, for baseline_relative.")
@names("--targets", metavar="METRIC=X", help="Metrics that are best at this value.")
@click.option("--v", type=float, help="VIKOR's weight of the summed shortfall.  [default: 0.5]")
@names(
    "--preference",
    metavar="HOW",
    help="PROMETHEE's usual, u_shape, v_shape, level, linear or gaussian.",
)
@names("--q", metavar="X", help="PROMETHEE's indifference threshold.")
@names("--p", metavar="X", help="PROMETHEE's preference threshold.")
@names("--s", metavar="X", help="PROMETHEE's Gaussian width.")
@click.option("--n-values", type=int, help="COMET's characteristic values a metric.  [default: 3]")
@click.option(
    "--sensitivity/--no-sensitivity", default=True, help="Whether to test how firm the winner is."
)
@click.option("--n-samples", type=int, default=1000, show_default=True, help="SMAA's draws.")
@click.option(
    "--choice-grid", is_flag=True, help="Also rank under every other combination of methods."
)
@_options.seed
@_options.output
@_options.table
def rank(**flags: Any) -> None:
    """Rank the tools over several metrics.

    FILE is a CSV, TSV, xlsx or parquet table, or - for standard input.
    """
    from beam.cli._flow import deliver, read

    options = {name: flags[name] for name in ("v", "n_values")} | {
        name: _numbers(flags, name) for name in "qps"
    }
    options["preference"] = per_metric(flags["preference"], "--preference")
    targets = _numbers(flags, "targets")
    with collecting():
        result = beam.rank(
            **read(flags, flags["metrics"], "metric"),
            **_weighting(flags),
            **{
                name: flags[name]
                for name in ("method", "sensitivity", "n_samples", "choice_grid", "seed")
            },
            missing=flags["on_missing"],
            across_datasets=per_metric(flags["across_datasets"], "--across-datasets"),
            normalization=per_metric(flags["normalization"], "--normalization"),
            bounds=per_metric(flags["bounds"], "--bounds", _bounds),
            baselines=_numbers(flags, "baselines"),
            targets=targets,
            polarity=dict.fromkeys(targets, "target_value") if isinstance(targets, dict) else None,
            method_options={name: value for name, value in options.items() if value is not None},
        )
    deliver(result, flags)


@click.command()
@click.option("--metric", metavar="ID", help="The metric to compare. For a wide table, its name.")
@one_of(
    "--on-missing", among=("error", "available", "complete", "worst"), help="How to treat gaps."
)
@one_of("--posthoc", among=("auto", "nemenyi", "dunn", "conover", "wilcoxon", "exact_rank_sums"))
@one_of("--adjust", among=("holm", "hochberg", "hommel", "bonferroni", "bh", "none"))
@_options.alpha
@click.option("--control", metavar="TOOL", help="Compare each tool with this one only.")
@one_of("--method", among=("chi2", "f", "exact", "permutation"), help="The omnibus test's p-value.")
@click.option(
    "--tie-correction/--no-tie-correction",
    default=None,
    help="By default on for Friedman and off for Skillings-Mack.",
)
@click.option("--intervals", is_flag=True, help="Add confidence sets for the positions.")
@click.option(
    "--n-resamples",
    type=int,
    default=9999,
    show_default=True,
    help="Permutations, and bootstrap resamples.",
)
@_options.seed
@click.option("--pairwise", is_flag=True, help="Print the table of pairs in place of the ranks.")
@_options.output
@_options.table
def compare(**flags: Any) -> None:
    """Test which tools differ on one metric.

    FILE is a CSV, TSV, xlsx or parquet table, or - for standard input.
    """
    from beam.cli._flow import deliver, read

    plain = (
        "posthoc",
        "adjust",
        "alpha",
        "control",
        "method",
        "tie_correction",
        "intervals",
        "n_resamples",
        "seed",
    )
    with collecting():
        data = read(flags, [flags["metric"]] if flags["metric"] else [], "dataset")
        result = beam.compare(
            **data, missing=flags["on_missing"], **{name: flags[name] for name in plain}
        )
    deliver(result, flags, shown=result.pairwise if flags["pairwise"] else None)


@click.command()
@_options.metrics
@_options.output
@_options.table
def gaps(**flags: Any) -> None:
    """Show where the gaps are and what they could change.

    FILE is a CSV, TSV, xlsx or parquet table, or - for standard input.
    """
    from beam.cli._flow import deliver, read

    with collecting():
        result = beam.gaps(**read(flags, flags["metrics"], "dataset"))
    deliver(result, flags)


@click.command()
@click.option("--families", metavar="FILE", help="A table with the columns tool and family.")
@_options.metrics
@click.option(
    "--min-pairwise",
    type=int,
    default=3,
    show_default=True,
    help="The fewest datasets that two families must share.",
)
@click.option(
    "--min-methods",
    type=int,
    default=3,
    show_default=True,
    help="The fewest tools for Kendall's W.",
)
@_options.alpha
@_options.output
@_options.table
def difficulty(**flags: Any) -> None:
    """Show which datasets are hard, and for which families of tools.

    FILE is a CSV, TSV, xlsx or parquet table, or - for standard input.
    """
    from beam.cli._flow import deliver, read

    plain = ("families", "min_pairwise", "min_methods", "alpha")
    with collecting():
        result = beam.difficulty(
            **read(flags, flags["metrics"], "dataset"), **{name: flags[name] for name in plain}
        )
    deliver(result, flags)


@click.command()
@click.argument("config", type=click.Path(path_type=Path), default="beam.yaml")
@_options.output
def run(config: Path, **flags: Any) -> None:
    """Run the ranking that a beam.yaml describes."""
    from beam.cli._flow import deliver
    from beam.publish._outputs import run_file

    result, outputs = run_file(config)
    deliver(result, flags, outputs)
