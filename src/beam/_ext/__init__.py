"""Compiled kernels, built from beam_ext/. They trust their arguments: callers validate."""
