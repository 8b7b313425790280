"""Validation of beam against live R. `harness` describes how to add a check."""
