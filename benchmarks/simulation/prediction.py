"""How well posterior ranks predict a real table after cells are removed."""

import numpy as np
import pandas as pd

from beam import stats
from beam.stats._blocks import read_blocks
from beam.stats._posterior import WIDENING, fit_posterior
from benchmarks.simulation._tools import Study, Table, markdown
from benchmarks.simulation.ordering import SCENARIOS, mean_of_ranks, misordered

TITLE = "Predicting the ranks of the completed table"
SHORT_NAMES = ("30% at random", "Hard datasets skipped", "Two leagues", "Bad results hidden")
HEADER = ("Cells removed", "Draws")


def talent(study: Study) -> Table:
    """The negated errors of the TALENT regression table, on the datasets that all tools ran on."""
    cells = pd.read_csv(study.data / "as_saved" / "talent_regression.md", sep="|").iloc[1:, 2:-1]
    means = cells.map(lambda cell: cell.strip(" *").partition("+")[0])
    return -means.apply(pd.to_numeric, errors="coerce").dropna().to_numpy().T


def trial(table: Table, truth: Table, seed: int) -> dict[str, float]:
    result, draws = fit_posterior(read_blocks(table, n_threads=1), 0.95, 1000, seed)
    low, high = np.quantile(draws.pooled / (2 * table.shape[1]), [0.025, 0.975], axis=0)
    wrong, sure = truth[:, None] >= truth, result.ahead >= 0.95
    marginal = sure & (result.ahead < 0.99)
    covered = (result.lower - 1e-9 <= truth) & (truth <= result.upper + 1e-9)
    return {
        "adjusted": misordered(stats.adjusted_ranks(table), truth),
        "posterior": misordered(result.mean_ranks, truth),
        "plain": np.mean((low - 1e-9 <= truth) & (truth <= high + 1e-9)),
        "widened": covered.mean(),
        "with_gaps": covered[np.isnan(table).any(axis=1)].mean(),
        "sure": sure.sum(),
        "sure_wrong": (sure & wrong).sum(),
        "marginal": marginal.sum(),
        "marginal_wrong": (marginal & wrong).sum(),
    }


def tables(scores: Table, draws: int) -> str:
    truth, orders, claims = mean_of_ranks(scores), [], []
    for seed, (name, remove) in enumerate(zip(SHORT_NAMES, SCENARIOS.values(), strict=True)):
        rng, honest = np.random.default_rng(seed), seed < 3
        count = draws if honest else max(draws // 5, 1)
        runs = [
            trial(np.where(remove(scores, rng), np.nan, scores), truth, i) for i in range(count)
        ]
        mean = {key: float(np.mean([run[key] for run in runs])) for key in runs[0]}
        orders.append([name, str(count), f"{mean['adjusted']:.2%}", f"{mean['posterior']:.2%}"])
        covered = [mean[key] for key in ("plain", "widened", "with_gaps")]
        wrong = [mean[f"{key}_wrong"] / mean[key] for key in ("sure", "marginal")]
        claims.append([name, *(f"{share:.2%}" for share in covered + wrong)])
    first = [*HEADER, "Misordered, adjusted ranks", "Misordered, posterior"]
    second = ["Coverage, not widened", "Coverage", "Coverage, tools with gaps"]
    second += ["Wrong, P ≥ 0.95", "Wrong, 0.95 ≤ P < 0.99"]
    both = (
        markdown(first, orders),
        markdown([HEADER[0], *second], claims),
    )
    return "\n\n".join(both)


def section(study: Study) -> str:
    ucr, second = study.ucr, talent(study)
    return f"""\
Cells are removed from a complete table in the four ways of the simulation `ordering`, and
`posterior_ranks` predicts its mean ranks with the default settings. "Misordered" is the share of
pairs of tools whose order differs from that in the complete table. "Coverage" is the share of 95%
intervals that hold the true mean rank; they are widened by a factor of {WIDENING:g}.
"Wrong" is the share of the claims that one tool ends ahead of another which are
false. Probabilities are not widened.

The last scenario breaks the model's assumption. Only the bounds hold there.

## UCR: {len(ucr)} classifiers on {ucr.shape[1]} datasets

The prior and the widening factor were chosen with this table in view.

{tables(ucr, study.runs(40))}

## TALENT: {len(second)} regression methods on {second.shape[1]} datasets

Nothing was tuned on this table. It is `as_saved/talent_regression.md` in the folder of data, from
the repository qile2000/LAMDA-TALENT. Its errors are in each dataset's own units, so the datasets
that count as hard are those with the largest errors.

{tables(second, study.runs(30))}
"""
