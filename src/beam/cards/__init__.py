"""Metric cards: what beam knows about a metric, above all which direction is better."""

from beam.cards._card import Card
from beam.cards._registry import Registry, get

__all__ = ["Card", "Registry", "get"]
