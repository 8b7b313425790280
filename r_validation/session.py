"""The embedded R, and the conversion of cases to it and of results from it.

It shares no code with beam's own handling of R objects, which is under test.
"""

import numpy as np
from rpy2 import rinterface, robjects
from rpy2.robjects import conversion

_PREPARE = """function(x, shape) {
  if (is.double(x)) x[is.nan(x)] <- NA
  if (length(shape) > 1) dim(x) <- shape
  x
}"""
# Each quantity comes back as c(number of axes, shape, values).
_WRAP = """function(f) function(...) lapply(suppressWarnings(f(...)), function(x) {
  shape <- if (is.null(dim(x))) length(x) else dim(x)
  c(length(shape), shape, as.double(x))
})"""
_VECTORS = {
    "b": rinterface.BoolSexpVector,
    "i": rinterface.IntSexpVector,
    "u": rinterface.IntSexpVector,
    "f": rinterface.FloatSexpVector,
    "U": rinterface.StrSexpVector,
}


class Session:
    """Call it with R source to get an unconverted rpy2 object."""

    def __init__(self):
        self._prepare, self._wrap = rinterface.evalr(_PREPARE), rinterface.evalr(_WRAP)

    def __call__(self, source):
        return robjects.r(source)

    @staticmethod
    def converting():
        """The context in which R objects stay R objects."""
        return conversion.localconverter(robjects.default_converter)

    def version(self, package):
        return self(f'packageDescription("{package}")$Version')[0]

    def function(self, source):
        """An R function as a Python one, from a case to a dict of float arrays."""
        function = self._wrap(rinterface.evalr(source))

        def call(**case):
            result = function(**{name: self._to_r(value) for name, value in case.items()})
            return dict(zip(result.do_slot("names"), map(_from_r, result), strict=True))

        return call

    def _to_r(self, value):
        if value is None:
            return rinterface.NULL
        array = np.asarray(value)
        vector = _VECTORS[array.dtype.kind](array.ravel(order="F").tolist())
        return self._prepare(vector, rinterface.IntSexpVector(array.shape))


def _from_r(vector):
    flat = np.array(vector.memoryview())
    start = 1 + int(flat[0])
    values = np.where(np.isnan(flat[start:]), np.nan, flat[start:])
    return values.reshape(flat[1:start].astype(int), order="F")
