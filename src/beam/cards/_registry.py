"""Looking up cards: the user's own first, then the bundled ones."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from beam._core import checks, foreign
from beam._core.errors import BeamError, option
from beam._core.files import as_path
from beam._core.text import listed, suggestion
from beam._core.types import Names
from beam._core.yaml_files import convert, read_bundled, read_yaml
from beam.cards._card import Card, bare_name, family_key, name_key, own_key

CardSource: TypeAlias = str | os.PathLike[str] | Card | Mapping[str, object]


def card_files(path: Path) -> list[Path]:
    if not os.path.isdir(path):
        return [path]
    files = sorted(
        file
        for file in path.iterdir()
        if file.suffix.lower() in (".yaml", ".yml") and not file.name.startswith(".")
    )
    if not files:
        raise BeamError(f"The card folder {path} holds no .yaml file.")
    return files


def _read(source: Any) -> Iterator[Card]:
    if isinstance(source, Card):
        yield source
    elif isinstance(source, Mapping):
        yield convert(source, Card, "A card")
    else:
        for file in card_files(as_path(source, "Each entry of cards, unless it is a card,")):
            data = read_yaml(file)
            for entry in data if isinstance(data, list) else [data]:
                yield convert(entry, Card, str(file))


def _index(cards: Iterable[Card]) -> dict[str, Card]:
    index: dict[str, Card] = {}
    for card in cards:
        for name in (card.id, *card.aliases):
            if index.setdefault(name_key(name), card) != card:
                raise BeamError(f"Two cards claim the name {name!r}. Keep one of them.")
    return index


@functools.cache
def _bundled() -> dict[str, Card]:
    files = card_files(Path(__file__).with_name("bundled"))
    return _index(Card(**fields) for file in files for fields in read_bundled(file))


class Registry:
    """The bundled cards, and the user's own, which take precedence. Iterating yields each card.

    Parameters
    ----------
    cards : path, Card, mapping or list of these, optional
        A folder of YAML files, one such file, a card, or a mapping of the fields of a card. A file
        holds one card or a list of cards.

    Examples
    --------
    >>> Registry({"id": "gap", "polarity": "lower_is_better"}).get("Gap").polarity
    'lower_is_better'
    """

    def __init__(self, cards: CardSource | Sequence[CardSource] | None = None) -> None:
        if isinstance(cards, Card | Mapping | os.PathLike):
            cards = [cards]
        sources = [] if cards is None else checks.items(cards, "cards")
        own = _index(card for source in sources for card in _read(source))
        # A card that replaces a bundled one answers to its aliases too.
        self._cards = {
            key: own.get(name_key(card.id), card) if own else card
            for key, card in _bundled().items()
        } | own
        self._own = list(dict.fromkeys(own.values()))
        self._files = [
            file
            for source in sources
            if isinstance(source, str | os.PathLike)
            for file in card_files(as_path(source, "cards"))
        ]

    def __iter__(self) -> Iterator[Card]:
        return iter(sorted(set(self._cards.values()), key=lambda card: card.id))

    def find(self, name: str) -> Card | None:
        """Look for a card.

        Parameters
        ----------
        name : str
            An id or an alias. Case and spacing are ignored, and so are a prefix such as
            ``metrics.`` or ``test_`` and a cut-off such as ``@10``.

        Returns
        -------
        Card or None
            The card, if there is one.

        Examples
        --------
        >>> Registry().find("DSC").id, Registry().find("gap")
        ('dice', None)
        """
        return self._cards.get(name_key(str(name))) or self._cards.get(family_key(str(name)))

    def get(self, name: str) -> Card:
        """Return a card. An unknown name is an error that suggests similar ones.

        Parameters
        ----------
        name : str
            An id or an alias. Case and spacing are ignored.

        Returns
        -------
        Card
            The card.

        Examples
        --------
        >>> Registry().get("HD95").polarity
        'lower_is_better'
        """
        if (card := self.find(name)) is None:
            raise self._unknown([name])
        return card

    def _unknown(self, names: list[str], spelled: str = "direction", advice: str = "") -> BeamError:
        return BeamError(
            f"beam has no card for {listed(map(repr, names))}, and never guesses which direction "
            f"is better.{suggestion(names[0], self._cards)} Give the direction with "
            f"{option(spelled, names[0])}, or add a card with {option('cards')}.{advice}"
        )


def get(name: str) -> Card:
    """Return a bundled card.

    Parameters
    ----------
    name : str
        An id or an alias. Case and spacing are ignored.

    Returns
    -------
    Card
        What beam knows about the metric.

    Examples
    --------
    >>> get("Wall time").id, get("ARI").polarity
    ('runtime', 'higher_is_better')
    """
    return Registry().get(name)


def find_metric(name: object, names: Sequence[str], registry: Registry) -> int | None:
    """Where a metric is: by name, ignoring case and spacing, by an alias, or without its unit."""
    key, keys = name_key(str(name)), list(map(name_key, names))
    card = registry._cards.get(key)  # val_acc and test_acc share a card, but are two metrics.
    for found in (
        [j for j, other in enumerate(names) if other == name],
        [j for j, other in enumerate(keys) if other == key],
        [j for j, other in enumerate(names) if own_key(other) == key],
        [j for j, other in enumerate(keys) if card and registry._cards.get(other) is card],
        [j for j, other in enumerate(names) if card and registry.find(other) is card],
        [j for j, other in enumerate(keys) if other.startswith(key) and bare_name(names[j]) == key],
    ):
        if len(found) == 1:
            return found[0]
    return None


def metric_positions(
    wanted: Sequence[object], names: Sequence[str], registry: Registry
) -> list[int]:
    found = (find_metric(x, names, registry) if isinstance(x, str) else None for x in wanted)
    labels = [name if j is None else names[j] for name, j in zip(wanted, found, strict=True)]
    if names[1:] and all(map(str.isdecimal, names)) and any(str(x).isalpha() for x in labels):
        raise BeamError(
            f"The columns {listed(names, 4)} were read as metrics. If they are replicates, name "
            f"them as in seed{names[0]} or fold{names[0]}."
        )
    positions = checks.positions(labels, names, "metric")
    return list(dict.fromkeys(map(checks.Position, positions)))


def refuse_tuned(name: str) -> BeamError:
    return BeamError(
        f"{name} chose the configurations, so its best values are too good to be reported. Tune on "
        "a validation metric, and report another that was measured on test data."
    )


def by_metric(value: Any, names: Names, registry: Registry) -> Any:
    """A per-metric argument, with the keys of a mapping spelled as the table spells them."""
    if not isinstance(value := foreign.as_argument(value), Mapping):
        return value
    keys = metric_positions(list(value), names, registry)
    if len(keys) < len(value):
        raise BeamError(f"{listed(value)} name the same metric twice.")
    return {names[j]: entry for j, entry in zip(keys, value.values(), strict=True)}
