"""Labels and columns that are not what they claim to be.

Where a name and the numbers agree, beam acts. Where only one of them speaks, it refuses, and the
message gives the option for each reading.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from beam._core.arrays import mean_present
from beam._core.errors import BeamError, Fact, option, warn
from beam._core.text import listed
from beam._core.types import Floats, Ints
from beam.data._labels import NO_DATASET, REPLICATE, is_replicate
from beam.data._scores import Scores
from beam.io._formats.sheet import Labels, cell_text, merged, read_labels
from beam.io._layouts import is_text
from beam.io._notation import (
    ASIDE,
    BOOKKEEPING,
    SETTING,
    SPLITS,
    header_key,
    is_fraction,
    is_gap,
    is_number,
    is_summary,
    usual_role,
)
from beam.io._runs.reading import (
    Reading,
    first_repeat,
)

_SAMPLED_CELLS = 10_000
_LAST = 4  # how many of the last rows may be summaries
_CHANCE, _NAMED_CHANCE = 1e-3, 0.05  # how unlikely an agreement must be before it counts


def _step(values: Floats) -> float:
    """The unit of the last digit that the values were written with."""
    values = values[np.isfinite(values)][:500, None]
    steps = 10.0 ** -np.arange(11)
    fits = (abs(np.rint(values / steps) * steps - values) <= 1e-13 * abs(values)).all(axis=0)
    return float(steps[fits.argmax()] if fits.any() else steps[-1])


def _summaries(others: Floats, whole: bool) -> Iterator[tuple[str, Floats]]:
    """Ranks are within the rows, so they need the `whole` of each."""
    ordered, counts = np.sort(others, axis=0), np.count_nonzero(~np.isnan(others), axis=0)

    def at(places: Ints) -> Floats:
        return ordered[places.clip(max=len(others) - 1), np.arange(len(counts))]

    yield "the mean of the others", mean_present(others, 0)
    yield "the sum of the others", np.nansum(others, axis=0)
    yield "the geometric mean of the others", np.exp(mean_present(np.log(others), 0))
    yield "the median of the others", (at((counts - 1) // 2) + at(counts // 2)) / 2
    yield "the largest of the others", at(counts - 1)
    yield "the smallest of the others", ordered[0]
    if whole:
        ranks = pd.DataFrame(others).rank(axis=1).to_numpy()
        yield "the mean rank", mean_present(ranks, 0)
        yield "the mean rank", mean_present((ranks > 0).sum(axis=1)[:, None] + 1 - ranks, 0)
        for best in (np.fmax.reduce(others, axis=1), np.fmin.reduce(others, axis=1)):
            wins = others == best[:, None]
            yield "the number of wins", wins.sum(axis=0)
            yield "the number of wins", wins[wins.sum(axis=1) == 1].sum(axis=0)


def _what_it_equals(row: Floats, others: Floats, whole: bool, named: bool) -> str | None:
    """The summary of the others that a row equals: by more than chance, unless `named`."""
    present = np.isfinite(row) & np.isfinite(others).any(axis=0)
    repeats = (others[:, present] == row[present]).all(axis=1).any()
    if not present.any() or (not named and (repeats or len(others) < 3 or present.sum() < 2)):
        return None
    row, spread = row[present], np.fmax.reduce(others) - np.fmin.reduce(others)
    own, theirs = _step(row), _step(others[:200]) % 1  # Whole numbers are taken as exact.
    distinct = np.unique(row, return_index=True)[1]
    could_be_ranks = whole and row.min() >= 1 and row.max() <= len(present)
    for name, summary in _summaries(others, whole and (named or could_be_ranks)):
        error = np.max(abs(summary[present] - row) - 1e-9 * abs(row))
        # A count is never rounded, and the largest and the smallest are rounded as the others are.
        exact = name == "the number of wins" or ("est of" in name and not named)
        if not error <= (0 if exact else (own + theirs) / 2):
            continue
        # The row was rounded, and so may the others have been after it was computed.
        width = own if error <= own / 2 else own + theirs
        room = len(present) - 1 if name == "the mean rank" else spread[present][distinct]
        chance = np.prod(np.broadcast_to(np.minimum(width / room, 1), distinct.shape))
        if named or chance < _CHANCE:
            return name
    return None


_SPREAD_OF = re.compile(r"(.*[^\W_])[\W_]+(sd|std|stdev|stddev|se|sem|var)\W*")


def _named_as_summaries(names: Sequence[str], noun: str) -> set[int]:
    keys = [name[:200].casefold() for name in names]
    stems = {*keys, *(key[:-5] for key in keys if key.endswith("mean"))}
    spreads = (_SPREAD_OF.fullmatch(key) for key in keys)
    found = {i for i, spread in enumerate(spreads) if spread and spread[1] in stems}
    return found | {i for i, name in enumerate(names) if is_summary(name, noun)}


def _parts_of(names: Sequence[str]) -> dict[int, list[int]]:
    """For a label such as exam, where exam_a and exam_b are."""
    index, parts = {name: i for i, name in enumerate(names)}, defaultdict(list)
    for i, name in enumerate(names):
        for mark in re.finditer("[_/:. -]", name[:200]):
            if (stem := index.get(name[: mark.start()])) is not None:
                parts[stem].append(i)
    return {stem: members for stem, members in parts.items() if len(members) > 1}


_SUBTOTAL = re.compile(
    r"(?<![a-z])((sub)?total|sum|mean|average|avg|median|overall)(?![a-z])", re.I
)


def _subtotals(table: Floats, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Rows such as 'Vision average' that summarise a run of the rows before or after them."""
    marks = [-1, *(i for i, name in enumerate(names) if _SUBTOTAL.search(name)), len(names)]
    for before, i, after in zip(marks, marks[1:], marks[2:], strict=False):
        row, step = table[i, present := np.isfinite(table[i])], _step(table[i])
        for rows in (np.arange(i - 1, before, -1), np.arange(i + 1, after)):
            others, tries = table[rows][:, present], np.arange(len(rows))
            sums, counts = np.nancumsum(others, axis=0), np.isfinite(others).cumsum(axis=0)
            spreads = np.fmax.accumulate(others) - np.fmin.accumulate(others)
            unlikely = tries * np.minimum(step / spreads, 1).prod(axis=1) < _NAMED_CHANCE
            for what, summary in (("mean", sums / counts), ("sum", sums)):
                found = (abs(summary - row) <= 0.501 * step).all(axis=1) & unlikely & (tries > 0)
                if found.any():
                    run = sorted(rows[: found.argmax() + 1])
                    yield names[i], f"equals the {what} of {listed((names[k] for k in run), 3)}"


def _find_summaries(
    table: Floats, names: Sequence[str], noun: str, settled: Collection[str], are_columns: bool
) -> tuple[dict[str, str], dict[str, str]]:
    """The rows that surely summarise the others, and those in doubt, each with the reason."""
    sample = table[:, : max(3, _SAMPLED_CELLS // len(names))]
    whole, named = sample.size == table.size, _named_as_summaries(names, noun)
    plain = [i for i in range(len(names)) if i not in named]
    sure, doubtful = {}, {}
    for i, members in _parts_of(names).items():
        found = _what_it_equals(sample[i], sample[members], False, True)
        if found in ("the mean of the others", "the sum of the others") and sample.shape[1] > 1:
            # Variants of one tool have such names too, and may be close to each other.
            spread = np.ptp(sample[members], axis=0)
            if noun == "dataset" and (spread > 2 * _step(sample[i])).any():
                sure[names[i]] = found.replace("the others", listed((names[k] for k in members), 3))
    if sample.shape[1] > 1:
        doubtful = {x: why for x, why in _subtotals(sample, names) if not is_summary(x, noun)}
    plain = [i for i in plain if names[i] not in sure and names[i] not in doubtful]
    for i in named if plain else ():
        if len(plain) > 1 and (found := _what_it_equals(sample[i], sample[plain], whole, True)):
            sure[names[i]] = found
        else:
            doubtful[names[i]] = "is named like a total, an average or a spread"
    for at in {0, *range(max(len(plain) - _LAST, 1), len(plain))} if plain[1:] else ():
        row, others = sample[plain[at]], sample[plain[:at] if at else plain[1:]]
        counts = len(row) > 2 and row[0] in (0, 1) and (np.diff(row) == 1).all()
        if counts and are_columns and not at and _step(others[:200]) < 1:
            doubtful[names[plain[at]]] = "counts the rows"
        elif found := _what_it_equals(row, others, whole, False):
            doubtful[names[plain[at]]] = f"equals {found}"
    return tuple(
        {x: why for x, why in each.items() if x not in settled} for each in (sure, doubtful)
    )  # type: ignore[return-value]


def _refuse_labels(noun: str, reasons: dict[str, str]) -> None:
    if reasons:
        shown = "; ".join(f"{name!r} {why}" for name, why in list(reasons.items())[:5])
        names = list(reasons) if len(reasons) > 1 else min(reasons)
        raise BeamError(
            f"beam doubts whether these are {noun}s: {shown}. If they are not, pass "
            f"{option('leave_out', names)}. If they are, pass {option('keep', names)}."
        )


def _spelling(name: str) -> str:
    key = re.sub(r"\.$|^\*\*|\*\*$", "", unicodedata.normalize("NFKC", name).casefold())
    key = re.sub(r"[\s_/]+", " ", key)
    return re.sub(r"(?<!\d) | (?!\d)|(?<=[a-z])-(?=[a-z])", "", key)


def _check_names(names: Sequence[str], noun: str, settled: Collection[str]) -> None:
    spellings = defaultdict(list)
    for name in names:
        spellings[_spelling(name)].append(name)
    alike = [x for x in spellings.values() if len(x) > 1 and not any(map(settled.__contains__, x))]
    if alike:
        same = {name: group[0] for group in alike for name in group[1:]}
        raise BeamError(
            f"These {noun}s differ only in case, spacing or punctuation: "
            f"{'; '.join(listed(map(repr, group)) for group in alike[:5])}. If each is one {noun}, "
            f"pass {option('rename', same)}. If they differ, pass {option('keep', list(same))}."
        )
    if all(name.startswith("('") and name.endswith(")") and "', " in name for name in names):
        raise BeamError(
            f"Each {noun} is a tuple of labels, such as {names[0]}, which is how pandas writes a "
            "MultiIndex as Markdown or JSON. Save the table as CSV."
        )
    if noun != "metric":
        found = (x for x in names if x not in settled and BOOKKEEPING.fullmatch(header_key(x)))
        _refuse_labels(noun, dict.fromkeys(found, "is named like a setting or a note on the run"))
    if noun == "tool":  # Datasets may yet turn out to be metrics, so the analysis checks those.
        found = (x for x in names if x not in settled and ASIDE.fullmatch(x))
        _refuse_labels(noun, dict.fromkeys(found, "is named like a size or a comparison"))


def without_summaries(reading: Reading, scores: Scores) -> Scores:
    """Leave out the labels that summarise the others, and refuse those that are in doubt."""
    request, gone = reading.request, {}
    settled = {*request.options.columns("keep"), *request.dropped}
    for axis, (noun, names) in enumerate(scores._axes.items()):
        if len(names) < 2:
            continue
        _check_names(names, noun, settled)
        if noun == "metric" and len(scores.dataset_names) > 1:
            continue
        table = np.moveaxis(scores.values, axis, 0).reshape(len(names), -1)
        exempt = settled | set(filter(request.is_metric, names if noun == "metric" else ()))
        with np.errstate(all="ignore"):
            sure, doubtful = _find_summaries(table, names, noun, exempt, noun in reading.across)
        if noun != "metric":  # A metric without a card is refused for its direction.
            _refuse_labels(noun, doubtful)
        if sure:
            shown = listed(f"{name!r}, which is {what}" for name, what in sure.items())
            warn([Fact("summaries_left_out", f"Left out {shown}.", names=list(sure))])
            gone[f"{noun}s"] = list(sure)
    return scores.drop(**gone) if gone else scores


def refuse_unknown_corner(reading: Reading) -> None:
    """A file of tools by datasets must say which of the two its rows are."""
    sheet, options = reading.sheet, reading.options
    named = sheet.levels and "dataset" in (usual_role(x, True) for x in sheet.levels.names)
    if reading.layout.assumed != "rows" or sheet.typed or options.tools_in or named:
        return
    if len(columns := list(dict.fromkeys(reading.labels_across("dataset").names))) > 1:
        rows = listed(reading.keys["tool"].names, 3)
        raise BeamError(
            f"The header does not say what the rows are. If {rows} are the tools, pass "
            f"{option('tools_in', 'rows')}. If {listed(columns, 3)} are, pass "
            f"{option('tools_in', 'columns')}."
        )


_WITH_REPLICATE = re.compile(rf"(?:(.+?)[ _./-])?({REPLICATE})", re.I)


def split_replicates_off(reading: Reading) -> None:
    """Datasets such as fold0, or iris_fold0 and iris_fold1, are replicates of one dataset."""
    across = reading.across.get("dataset")
    if "replicate" in reading.across or not (across or reading.layout.keys.get("dataset")):
        return
    names = [across[j] for j in reading.columns] if across else reading.keys["dataset"].names
    found = {x: parts for x in names if (parts := _WITH_REPLICATE.fullmatch(x[:300]))}
    counts = Counter(parts[1] for parts in found.values())
    found = {x: parts for x, parts in found.items() if counts[parts[1]] > 1}
    if not found or found.keys() & reading.options.columns("keep"):
        return
    stems = [found[x][1] or NO_DATASET if x in found else x for x in names]
    folds = [found[x][2] if x in found else "all" for x in names]
    if across:
        reading.across["dataset"] = dict(zip(reading.columns, stems, strict=True))
        reading.across["replicate"] = dict(zip(reading.columns, folds, strict=True))
    else:
        codes = reading.keys["dataset"].codes
        reading.keys["dataset"] = merged(stems, codes)
        reading.replicates[reading.layout.keys["dataset"][0]] = merged(folds, codes)
    text = (
        f"{listed(found, 3)} were read as replicates. If they are independent datasets, pass "
        f"{option('keep', next(iter(found)))}."
    )
    warn([Fact("replicate_labels", text)])


def _ways_for_factor(reading: Reading, name: str, levels: Sequence[str]) -> str:
    """What can be done about a column whose values make rows different things."""
    if all(map(SPLITS.fullmatch, levels)):
        tests = [level for level in levels if level.casefold().startswith("test")]
        return f"Keep one of them, as in {option('where', {name: (tests or levels)[-1]})}."
    ways = [
        f"{option(axis, [*columns, name])} if it makes another {axis}"
        for axis in ("tool", "dataset")
        if axis not in reading.across
        for columns in [[reading.header[j] for j in reading.layout.keys.get(axis, ())]]
    ]
    return (
        f"For {name}, pass {listed(ways, word='or')}. To keep one of its values, use "
        f"{option('where')}. To let a validation metric choose among them, use {option('config')} "
        f"and {option('tune_on')}."
    )


def _how_to_tell_apart(reading: Reading, pair: tuple[int, int]) -> str:
    """Offer only the columns that could be labels, and say what each choice would mean."""
    spare = {*reading.spare_columns, *(reading.columns if len(reading.columns) > 1 else ())}
    found = {}
    for j in sorted(spare)[:1000]:
        name, cells = reading.header[j], [cell_text(reading.body[j].iloc[i]) for i in pair]
        is_score = reading.request.is_metric(name) or any(map(is_fraction, cells))
        is_score = is_score or (j in reading.columns and "metric" not in reading.across)
        if cells[0] != cells[1] and (not is_score or SETTING.fullmatch(header_key(name))):
            found[name] = cells
    if not found and reading.sheet.assumed == "outer keys":
        return "If each file holds one tool, write its name as {tool} in the path."
    if not found or len(reading.across.keys() & {"tool", "dataset"}) == 2:
        return "If they are replicates, add a column named replicate that numbers them."
    settings = [name for name in found if SETTING.fullmatch(header_key(name))]
    name = (settings or list(found))[0]
    text = f"They differ in {listed(found, 5)}. {_ways_for_factor(reading, name, found[name])}"
    if not settings and all(cell.isdecimal() or is_replicate(cell) for cell in found[name]):
        repeats = option("replicate", [*(reading.header[j] for j in reading.replicates), name])
        text += f" If it only numbers repetitions of the same run, pass {repeats}."
    return text


def refuse_repeats(reading: Reading) -> None:
    wanted = reading.wanted().any(axis=1)
    rows = np.flatnonzero(np.broadcast_to(wanted, len(reading.body)))
    labels = [*reading.cell_labels, *reading.replicates.values()]
    columns = labels if wanted.all() else [Labels(names, codes[rows]) for names, codes in labels]
    if found := first_repeat(columns, len(rows)):
        pair = int(rows[found[0]]), int(rows[found[1]])
        raise BeamError(
            f"Rows {listed(map(reading.row_name, pair))} are both for "
            f"{', '.join(x.of_row(pair[0]) for x in labels)}. {_how_to_tell_apart(reading, pair)}"
        )


_CHECKED_ROWS = 5000
_PLACES = re.compile(r"(.*_)?(host(name)?|node|machine|gpu|device|worker|date|path|file|id)")


def _texts(reading: Reading, j: int) -> pd.Series:
    return reading.body[j].head(_CHECKED_ROWS).astype(object).map(cell_text).astype(str)


def check_replicates(reading: Reading) -> None:
    """The runs of one cell must be replicates, and nothing else."""
    replicates, keys = reading.replicates.values(), reading.cell_labels
    if all("" in names for names, _ in replicates):
        blank = np.all([codes == names.index("") for names, codes in replicates], axis=0)
        cells = pd.DataFrame(dict(enumerate([blank & False, *(codes for _, codes in keys)])))
        if (mixed := blank & cells.duplicated(keep=False).to_numpy()).any():
            raise BeamError(
                f"Row {reading.row_name(mixed.argmax())} has no replicate label, unlike the other "
                "rows of its cell. Label it, or remove it if it is their mean."
            )
    cell_of = [codes[:_CHECKED_ROWS] for _, codes in keys]
    metrics = reading.columns if "metric" in reading.across else []
    for j in sorted({*reading.spare_columns, *metrics})[:100] if keys else ():
        name, key = reading.header[j], header_key(reading.header[j])
        is_metric = reading.request.is_metric(name) and name not in reading.sheet.settings
        if is_metric or reading.is_kept(j) or _PLACES.fullmatch(key) or reading.columns == [j]:
            continue
        column = _texts(reading, j)
        column = column.mask(column.map(is_gap)).str.casefold()
        levels, counts = column.dropna().unique().tolist(), column.groupby(cell_of).nunique()
        if counts.max() < 2:
            continue
        # A factor has the same few values in every cell.
        is_grid = len(counts) > 1 and bool((counts.iloc[:-1] == len(levels)).all())
        is_grid &= j not in reading.layout.values or not all(map(is_number, levels))
        is_setting = SETTING.fullmatch(key) and not is_replicate(f"{key.rpartition('_')[2]}1")
        is_known = is_setting or all(map(SPLITS.fullmatch, levels))
        if is_grid or is_known:
            way = option("leave_out", None if is_known else name)
            raise BeamError(
                f"Rows that differ in the column {name} ({listed(levels, 4)}) would be averaged as "
                f"replicates. {_ways_for_factor(reading, name, levels)} If the column makes no "
                f"difference, use {way}."
            )


_CONDITIONS = ("subsets", "n_shot", "n_samples")  # columns that the readers of producers add


def refuse_unlike_scores(reading: Reading) -> None:
    """The tools' scores on one dataset must have one unit, one split and the same conditions."""
    sheet = reading.sheet
    for j, name in enumerate(reading.header[:1000]):
        is_split = bool(cells := sheet.column(j)) and all(map(SPLITS.fullmatch, cells))
        is_unit = re.fullmatch(r"(.+_)?units?", header_key(name)) and is_text(sheet, j)
        is_condition = sheet.producer and name in _CONDITIONS
        settled = reading.is_kept(j) or j in reading.label_columns or name in sheet.unused
        if settled or not (is_split or is_unit or is_condition):
            continue
        units, rows = read_labels(reading.body[j], "unit"), pd.DataFrame()
        units = merged([x.casefold() for x in units.names], units.codes) if is_split else units
        for axis in {"dataset", "metric"} & reading.keys.keys():
            rows[axis] = reading.keys[axis].codes
        rows = rows.assign(all=units.codes * 0, unit=units.codes)
        rows = rows[np.array([not is_gap(x) for x in units.names])[units.codes]].drop_duplicates()
        if (mixed := rows.duplicated(rows.columns[:-1], keep=False)).any():
            levels = [units.names[code] for code in rows["unit"][mixed].unique()]
            what, way = "units", "Convert them to one unit."
            if is_condition:
                choice = (
                    {"split": "NAME", "hf_subset": "NAME"}
                    if name == "subsets"
                    else {name: levels[0]}
                )
                what, way = (
                    "conditions",
                    (
                        f"Keep those that compare, as in {option('where', choice)}, or accept the "
                        f"difference with {option('keep', name)}."
                    ),
                )
            elif is_split:
                what, way = "splits", _ways_for_factor(reading, name, levels)
            raise BeamError(
                f"The column {name} gives scores on the same dataset different {what} "
                f"({listed(levels, 4)}). {way}"
            )
