"""The bridge to R. `script` needs no R; `cross_check` and `to_r` need R and rpy2."""

from beam.r._live import cross_check, to_r
from beam.r._script import script

__all__ = ["cross_check", "script", "to_r"]
