"""beam's speed, measured beside its peers. Run it as `python -m benchmarks.speed`."""
