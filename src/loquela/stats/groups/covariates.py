"""How alike the groups are in what is not being compared: age, sex, IQ, site."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from loquela.stats import balance
from loquela.stats.arrays import Array
from loquela.stats.balance import Kind

COLUMNS = "covariate group_a group_b n_a n_b standardised_difference variance_ratio test p apart".split()


def as_numbers(values: pd.Series) -> tuple[Array, bool]:
    """A column with its categories numbered, and whether it has categories."""
    if values.dtype.kind in "fiu":
        return values.to_numpy(float), False
    codes = pd.factorize(values, sort=True)[0]
    return np.where(codes < 0, np.nan, codes), True


def covariate_balance(
    covariates: pd.DataFrame, pairs: Mapping[tuple[str, str], tuple[pd.Series, pd.Series]]
) -> pd.DataFrame:
    """A row for each covariate and pair of groups, whose members are given as masks."""
    rows = []
    for name, column in covariates.items():
        values, categorical = as_numbers(column)
        for names, masks in pairs.items():
            a, b = (values[mask.to_numpy() & ~np.isnan(values)] for mask in masks)
            if min(len(a), len(b)) < 2:
                rows.append([name, *names, len(a), len(b), np.nan, np.nan, "", np.nan, False])
                continue
            binary = len(np.union1d(a, b)) <= 2
            kind = Kind.welch_t if not categorical else Kind.fisher if binary else Kind.chi_square
            size = balance.standardised_difference(a, b, categorical=categorical)
            ratio = np.nan if categorical else balance.variance_ratio(a, b)
            apart = balance.apart(a, b, categorical=categorical)
            rows.append([name, *names, len(a), len(b), size, ratio, kind.name, balance.p_value(kind, [a, b]), apart])
    return pd.DataFrame(rows, columns=COLUMNS)
