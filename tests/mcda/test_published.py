"""Worked examples from the literature, to the digits printed.

The tables and results are taken from secondary sources, not from the papers themselves: the test
suites of pymcdm, scikit-criteria and objective-weights-mcda, and public transcriptions.
"""

import numpy as np

from beam import mcda
from tests.mcda.tables import HIGHER, LOWER, assert_close

# Opricovic and Tzeng (2004), European Journal of Operational Research 156, 445-455, Tables 1-3:
# the risk and the altitude of three climbs.
CLIMBS = np.array([[1, 3000], [2, 3750], [5, 4500]])


def test_vikor_opricovic_and_tzeng():
    for scores in (CLIMBS, [[6, 2.0], [7, 2.75], [10, 3.5]]):  # the same climbs in other units
        result = mcda.run(scores, [LOWER, HIGHER], method="vikor")
        assert_close(-result.composite, [1, 0, 1])
        assert result.compromise_set == ("tool_2",)


def test_topsis_opricovic_and_tzeng():
    # The paper divides each metric by its Euclidean norm, which these bounds reproduce.
    bounds = [(0, norm) for norm in np.linalg.norm(CLIMBS, axis=0)]
    result = mcda.run(CLIMBS, [LOWER, HIGHER], method="topsis", bounds=bounds)
    assert_close(result.composite, [0.762, 0.722, 0.238], 5e-4)


def test_promethee_brans_vincke_and_mareschal():
    """European Journal of Operational Research 24 (1986), 228-238: all six preference functions."""
    stations = np.array(
        [
            [80, 90, 6, 5.4, 8, 5],
            [65, 58, 2, 9.7, 1, 1],
            [83, 60, 4, 7.2, 4, 7],
            [40, 80, 10, 7.5, 7, 10],
            [52, 72, 6, 2.0, 3, 8],
            [94, 96, 7, 3.6, 5, 6],
        ]
    )
    span = np.ptp(stations, axis=0)
    options = {
        "preference": ["u_shape", "v_shape", "linear", "level", "usual", "gaussian"],
        "q": [10, 0, 0.5, 1, 0, 0] / span,
        "p": [0, 30, 5, 6, 0, 0] / span,
        "s": 5 / span,
    }
    polarity = [LOWER, HIGHER, LOWER, LOWER, LOWER, HIGHER]
    result = mcda.run(stations, polarity, method="promethee_ii", method_options=options)
    # The paper does not divide by k - 1, and each flow sums ten indices rounded to 0.001.
    assert_close(5 * result.composite, [-0.728, 0.085, -0.447, -0.102, 1.466, -0.274], 5e-3)
    assert result.ranks.tolist() == [6, 2, 5, 3, 1, 4]


def test_ahp_saaty():
    """Saaty (2008), Table 2: drinks consumed in the USA.

    The table prints 2 for tea against wine, which its own reciprocal and weights show to be 3.
    """
    weights, ratio = mcda.ahp_weights(
        [
            [1, 9, 5, 2, 1, 1, 1 / 2],
            [1 / 9, 1, 1 / 3, 1 / 9, 1 / 9, 1 / 9, 1 / 9],
            [1 / 5, 3, 1, 1 / 3, 1 / 4, 1 / 3, 1 / 9],
            [1 / 2, 9, 3, 1, 1 / 2, 1, 1 / 3],
            [1, 9, 4, 2, 1, 2, 1 / 2],
            [1, 9, 3, 1, 1 / 2, 1, 1 / 3],
            [2, 9, 9, 3, 2, 3, 1],
        ]
    )
    assert_close(weights, [0.177, 0.019, 0.042, 0.116, 0.190, 0.129, 0.327], 5e-4)
    assert_close(ratio, 0.022, 5e-4)


def test_entropy_zavadskas_and_podvezko():
    """International Journal of Information Technology & Decision Making 15 (2016), 267-283."""
    matrix = [[3.0, 100, 10, 7], [2.5, 80, 8, 5], [1.8, 50, 20, 11], [2.2, 70, 12, 9]]
    assert_close(mcda.entropy_weights(matrix), [0.1146, 0.1981, 0.4185, 0.2689], 5e-5)


def test_critic_diakoulaki_mavrotas_and_papayannakis():
    """Computers & Operations Research 22 (1995), 763-770; the weights are scikit-criteria's."""
    firms = [
        [61, 20.7, 16.3, 9, 5.4, 4, -6.1, -34.6],
        [1.08, 0.26, 1.98, 3.29, 2.77, 4.12, 3.52, 3.31],
        [4.33, 4.34, 2.53, 1.65, 2.33, 1.21, 2.10, 0.98],
    ]
    weights = mcda.run(np.transpose(firms), HIGHER, "critic").weights
    assert_close(weights, [0.20222554, 0.48090173, 0.31687273], 5e-9)


def test_merec_keshavarz_ghorabaee_et_al():
    """Symmetry 13 (2021), 525, Table 2. The last two metrics are costs, and so are inverted."""
    matrix = np.array(
        [
            [450, 8000, 54, 145],
            [10, 9100, 2, 160],
            [100, 8200, 31, 153],
            [220, 9300, 1, 162],
            [5, 8400, 23, 158],
        ]
    )
    weights = mcda.merec_weights(matrix ** [1.0, 1.0, -1.0, -1.0])
    assert_close(weights, [0.5752, 0.0141, 0.4016, 0.0091], 5e-5)
