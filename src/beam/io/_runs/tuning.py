"""Choosing one configuration of each tool on each dataset, by a metric that is not reported."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from beam._core.errors import BeamError, Fact, option, warn
from beam._core.text import listed, plural
from beam._core.types import Floats, Ints
from beam.cards._registry import find_metric, metric_positions, refuse_tuned
from beam.io._formats.sheet import Labels
from beam.io._runs.reading import Reading
from beam.stats._runs import OK, Runs
from beam.stats._ties import tie_means


def configuration_numbers(reading: Reading) -> Ints:
    """For each row, the place of its configuration among those of its tool and dataset."""
    assert reading.config is not None
    keys = {axis: x.codes for axis, x in reading.keys.items() if axis != "metric"}
    rows = pd.DataFrame({"all": 0, **keys, "config": reading.config.codes})
    distinct = rows.drop_duplicates()
    distinct = distinct.assign(place=distinct.groupby(["all", *keys]).cumcount())
    return rows.merge(distinct, how="left")["place"].to_numpy()


def _losses(reading: Reading, runs: Runs, name: str) -> Floats:
    """Each run's score such that lower is better. A failure has the worst possible one."""
    request = reading.request
    card = request.card(name)
    stated = {**reading.sheet.polarity}
    stated |= request.polarity if isinstance(request.polarity, Mapping) else {}
    given = [way for x, way in stated.items() if find_metric(x, [name], request.registry) == 0]
    way = given[-1] if given else card and card.polarity
    if way not in ("higher_is_better", "lower_is_better"):
        raise BeamError(
            f"To tune on {name}, say which direction is better: {option('direction', name)}."
        )
    losses = -runs.value if way == "higher_is_better" else runs.value
    low, high = card.ends if card else (-np.inf, np.inf)
    worst = -low if way == "higher_is_better" else high
    return np.where(runs.failed, np.inf if (losses > worst).any() else worst, losses)


def tuned(
    reading: Reading, runs: Runs, axes: Mapping[str, Labels], replicates: Sequence[str]
) -> Runs:
    """The runs of the chosen configurations. `runs` has the configuration within its replicate."""
    request, metrics, width = reading.request, axes["metric"].names, len(replicates)
    (j,) = metric_positions([reading.options.tune_on], metrics, request.registry)
    asked = metric_positions(request.wanted, metrics, request.registry)
    reading.unwanted.add(metrics[j])
    if j in asked or reading.unwanted >= set(metrics):
        raise refuse_tuned(metrics[j])
    (k, n), count = runs.shape[1:], len(runs.replicate_names) // width
    place, config = runs.cell % (k * n), runs.replicate // width
    own = runs.of_metric(j)
    own = replace(own, shape=(k * n, count), cell=own.cell * count + own.replicate // width)
    losses = _losses(reading, own, metrics[j])
    means = tie_means(own.mean_of(losses).T, own.mean_of(abs(losses)).T).T
    tried, finished = np.zeros((2, k * n, count), bool)
    tried[place, config] = finished[place[runs.status == OK], config[runs.status == OK]] = True
    sizes = tried.sum(axis=1)
    for cell in np.flatnonzero(np.isnan(means).all(axis=1) & (finished.sum(axis=1) > 1))[:1]:
        raise BeamError(
            f"{axes['tool'].names[cell // n]} has {sizes[cell]} configurations on "
            f"{axes['dataset'].names[cell % n]}, but no {metrics[j]} by which to choose one."
        )
    best = np.lexsort((~finished, np.nan_to_num(means, nan=np.inf, posinf=1e308)), axis=1)[:, 0]

    by_count: dict[str, list[str]] = {}
    for tool, row in zip(axes["tool"].names, sizes.reshape(k, n), strict=True):
        if row.any():
            low, high = row[row > 0].min(), row.max()
            shown = f"{low} to " * bool(low < high) + plural(int(high), "configuration")
            by_count.setdefault(shown, []).append(tool)
    counts = listed((f"{shown} for {listed(tools)}" for shown, tools in by_count.items()), 20)
    text = (
        f"On each dataset, each tool's configuration with the best mean {metrics[j]} was kept, out "
        f"of {counts if len(by_count) > 1 else min(by_count)}."
    )
    warn([Fact("tuned", text, methods=text)])
    runs = runs.where(config == best[place])
    return replace(runs, replicate=runs.replicate % width, replicate_names=tuple(replicates))
