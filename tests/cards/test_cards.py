from pathlib import Path

import pytest

import beam
from beam._core.references import key_of
from beam.cards import Card, Registry, get


def test_bundled_cards_cover_the_fields_and_cite_known_works():
    cards = list(Registry())
    assert len(cards) >= 40
    assert {"f1", "rmse", "mase", "ari", "kbet", "runtime"} <= {card.id for card in cards}
    assert all(card.description and card.scale for card in cards)
    assert all(key_of(card.citation) for card in cards if card.citation)


def test_bundled_cards_pass_the_checks_that_users_cards_do():
    assert list(Registry(Path(beam.cards.__file__).with_name("bundled"))) == list(Registry())


@pytest.mark.parametrize("name", ["runtime", "Wall Time", "PEAK-MEMORY", "max_rss"])
def test_resources_use_the_geometric_mean_and_a_log_scale(name):
    card = get(name)
    assert (card.polarity, card.across_datasets, card.normalization) == (
        "lower_is_better",
        "geometric_mean",
        "log_min_max",
    )


def test_an_unknown_metric_suggests_near_names_and_the_flags():
    with pytest.raises(beam.BeamError, match="Did you mean accuracy.*--higher or --lower"):
        get("acuracy")


def test_defaults_follow_the_scale_and_the_polarity():
    assert Card("m", "higher_is_better").normalization == "min_max"
    ordinal = Card("m", "Higher is better", scale="ordinal")
    assert (ordinal.normalization, ordinal.across_datasets) == ("rank", "median")
    assert Card("m", "target_value", target=1).normalization == "target_relative"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"id": "m"}, "polarity"),
        ({"id": "m", "polarity": "up"}, "polarity of m"),
        ({"id": "m", "polarity": "target_value"}, "needs a target"),
        ({"id": "m", "polarity": "lower_is_better", "rnge": [0, 1]}, "`rnge`.*Did you mean range"),
        ({"id": "m", "polarity": "lower_is_better", "range": [1, 0]}, "low below high"),
        ({"id": "m", "polarity": "lower_is_better", "baseline": "x"}, "baseline"),
        ({"id": "m", "polarity": "lower_is_better", "format_version": 2}, "Upgrade beam"),
    ],
)
def test_a_bad_card_is_refused_by_key(fields, message):
    with pytest.raises(beam.BeamError, match=message):
        Registry(fields)


def test_own_cards_come_from_a_folder_and_win(tmp_path):
    (tmp_path / "one.yml").write_text("ID: mine\npolarity: lower_is_better\naliases: [m2]\n")
    (tmp_path / "two.yaml").write_text(
        "- {id: accuracy, polarity: higher_is_better, range: [0, 1e2]}"
    )
    registry = Registry(tmp_path)
    assert registry.get("M2").id == "mine"
    assert registry.get("acc").range == (0, 100)
    assert get("acc").range == (0, 1)


def test_two_cards_cannot_share_a_name_and_a_folder_cannot_be_empty(tmp_path):
    with pytest.raises(beam.BeamError, match="Two cards claim the name 'A'"):
        Registry([Card("a", "lower_is_better"), Card("b", "lower_is_better", ("A",))])
    with pytest.raises(beam.BeamError, match="holds no .yaml"):
        Registry(tmp_path)


@pytest.mark.parametrize(
    ("name", "polarity", "ends", "comparable"),
    [
        ("Dice", "higher", (0, 1), True),
        ("NSD", "higher", (0, 1), True),
        ("HD95", "lower", (0, None), False),
        ("CRPS", "lower", (0, None), False),
        ("Episode return", "higher", (None, None), False),
        ("ARI_cluster/label", "higher", (-0.5, 1), True),
        ("neg_mean_absolute_error", "higher", (None, 0), False),
    ],
)
def test_directions_and_ranges(name, polarity, ends, comparable):
    card = get(name)
    assert (card.polarity, card.range, card.comparable) == (
        f"{polarity}_is_better",
        ends,
        comparable,
    )


@pytest.mark.parametrize("name", ["kBET", "PCR_batch", "iLISI", "cLISI"])
def test_rescaled_metrics_cite_the_rescaling(name):
    assert get(name).citation == "Luecken et al. (2022)"
    assert "raw" in get(name).description.lower()
