import re

import pytest

import beam
from beam._core import references as _citations
from beam._core.text import p_in_prose
from beam.publish import _methods as _references
from tests.support.examples import GAPPED, T
from tests.support.tables import KINDS, one_metric, result


@pytest.mark.parametrize("kind", KINDS)
def test_bibtex_has_just_the_works_that_the_text_cites(kind):
    text, latex = (beam.methods_text(result(kind), format) for format in ("text", "latex"))
    cited = {key for keys in re.findall(r"\\cite\{(.*?)\}", latex) for key in keys.split(",")}
    assert cited == set(re.findall(r"^@\w+\{(\w+),", beam.bibtex(result(kind)), re.M))
    assert all(_citations.short(key) in text for key in cited)
    assert f"beam {beam.__version__}" in text
    assert not re.search(r"\n|  |\.\.|\b(nan|None|NA)\b", text)


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        (
            {"missing": "available"},
            [
                "3 of the 15 scores (20%)",
                "Skillings-Mack",
                "without correction for ties",
                "chi-square approximation",
                "completely at random",
                "max-T",
                "Bradley-Terry",
                "too few",
                "approximate p-value is rough",
            ],
            ["Friedman", "seed", "5.198", "p = ", "pairs differed"],
        ),
        (
            {
                "missing": "available",
                "method": "permutation",
                "seed": 7,
                "adjust": "bh",
                "posthoc": "sign",
            },
            ["9,999 permutations (seed 7", "false discovery rate"],
            ["Holm", "chi-square"],
        ),
        (
            {"missing": "worst"},
            ["tie for last place", "Friedman", "with correction for ties", "in all possible ways"],
            ["Holm", "at random"],
        ),
        (
            {"missing": "complete", "control": "A", "alpha": 0.1},
            ["block without gaps", "left out"],
            ["Skillings"],
        ),
    ],
)
def test_the_text_says_what_was_run(options, said, unsaid):
    text = beam.methods_text(beam.compare(one_metric(GAPPED), **options))
    assert [words for words in said if words not in text] == []
    assert [words for words in unsaid if words in text] == []


def test_a_policy_that_had_nothing_to_do_is_not_mentioned():
    text = beam.methods_text(beam.compare(one_metric(T), missing="worst"))
    assert "no score was missing" in text
    assert "last place" not in text


def test_the_text_of_a_permutation_test_that_is_undefined():
    result = beam.stats.spearman([1, 1, 1], [1, 2, 3], method="permutation")
    assert "One of the variables was constant" in beam.methods_text(result)


def test_the_text_of_a_ranking(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(
        "tool,dataset,seed,ari,runtime\nA,x,1,.9,1\nA,x,2,.9,1\nB,x,1,.95,\nB,y,1,.5,\n"
    )
    text = beam.methods_text(beam.rank(path, [3, 1], "topsis", missing="impute", seed=5))
    for words in (
        "mean of 1 to 2 replicates",
        "the arithmetic mean (ari) or the geometric mean (runtime)",
        "No winner is named",
        "imputed",
        "TOPSIS (Hwang and Yoon, 1981)",
        "0.750 for ari and 0.250 for runtime",
    ):
        assert words in text


@pytest.mark.parametrize(
    ("p", "text"),
    [(0.5, "p = 0.5"), (0.00123, "p = 0.0012"), (6.123e-5, "p = 6.1 × 10⁻⁵"), (0, "p < 10⁻³⁰⁰")],
)
def test_p_values(p, text):
    assert p_in_prose(p) == text


def test_every_reference_is_whole():
    for key, work in _citations.works().items():
        entry = _references.entry(key)
        assert entry.count("{") == entry.count("}")
        assert {"author", "title", "year"} <= set(work)
        assert key == "beam" or key.endswith(str(work["year"]))


def test_anything_else_is_refused():
    with pytest.raises(beam.BeamError, match="not a dict"):
        beam.methods_text({})
    with pytest.raises(beam.BeamError, match="format must be"):
        beam.methods_text(result("rank"), "word")
