"""How closely `functional_pca` agrees with R's fda on the Berkeley growth curves."""

import json

import numpy as np
import pandas as pd
from harness import data_folder, print_table

from loquela.workflows.functional import functional_pca


def difference(ours: np.ndarray, theirs: list, *, matched: bool = False) -> str:
    """The largest, as a share of the largest value. Components are matched up to sign and order."""
    ours, expected = np.asarray(ours), np.asarray(theirs)
    if matched:
        likeness = ours.T @ expected / np.linalg.norm(ours, axis=0)[:, None]
        order = np.abs(likeness).argmax(axis=0)
        ours = ours[:, order] * np.sign(likeness[order, np.arange(len(order))])
    return f"{np.abs(ours - expected).max() / np.abs(expected).max():.0e}"


def main() -> None:
    folder = data_folder(__doc__) / "reference/fpca"
    table, fda = pd.read_csv(folder / "growth_girls.csv").melt("t"), json.loads(next(folder.glob("*.json")).read_text())
    options = {"curve": "variable", "time": "t", "value": "value", "splines": 15, "roughness": 0.1}
    plain, turned = (
        functional_pca(table, **options, stretch=False, outlier_sd=None, rotate=way) for way in (False, True)
    )
    rows = [
        ["Mean", difference(plain.curves["mean"][::2], fda["mean"])],
        ["Variances", difference(plain.variance["variance"], fda["eigenvalues"][:3])],
    ]
    for label, ours, theirs in (("", plain, fda), (", after varimax", turned, fda["varimax"])):
        names = ours.variance["component"]
        rows += [
            [f"Shares of variance{label}", difference(sorted(ours.variance["share"]), sorted(theirs["varprop"]))],
            [f"Components{label}", difference(ours.curves[names][::2], theirs["harmonics_on_grid"], matched=True)],
            [f"Scores{label}", difference(ours.scores[names], theirs["scores"], matched=True)],
        ]
    exact = difference(plain.scores[["pc1", "pc2", "pc3"]], fda["exact_gram"]["scores"], matched=True)
    print_table(["", "Largest difference from fda"], [*rows, ["Scores, with exact integrals in R too", exact]])


if __name__ == "__main__":
    main()
