"""Ranks of values of which some may be missing."""

import numpy as np
import pandas as pd

from loquela.stats.arrays import Array


def ranks(values: Array) -> Array:
    """Down each column from 1, with ties at their mean. A missing value has no rank."""
    return np.array(pd.DataFrame(values).rank(), np.float64).reshape(values.shape)
