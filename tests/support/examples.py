"""Small tables with known answers, tool by dataset."""

import numpy as np

ABC = ("A", "B", "C")
# Five datasets on which C mostly has the highest score and A the lowest.
T = np.array([(1, 2, 3), (1, 3, 2), (1, 2, 3), (2, 1, 3), (1, 2, 3)], float).T
GAPPED = np.array([(1, 2, 3), (1, 2, None), (None, 1, 2), (1, None, 2), (2, 1, 3)], float).T
# A and B never meet C and D.
ISLANDS = np.array(
    [[1, 1, None, None], [2, 2, None, None], [None, None, 1, 2], [None, None, 2, 1]], float
)
