"""Seeded simulations of beam's error rates. docs/simulation.md and its subpages quote them.

A module has a ``TITLE`` and a function ``section(study)`` that returns Markdown.
"""
