"""`predict` on real traits with whole orders held out, beside logistic regression and a forest.

    python -m validation.prediction DATA_FOLDER [--plot FILE]

The traits are those of yes or no whose negatives were recorded and whose classes have 25 organisms
or more, among the tips of the Web of Life that have an order. The five folds are pooled.
"""

import argparse
import logging
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from threadpoolctl import threadpool_limits

from phylomotif.analysis.predict.accuracy import calibration_bins
from phylomotif.analysis.predict.find import predict_trait
from phylomotif.api.predict.calibration_plot import calibration_plot
from phylomotif.compute.budget import available_cores
from phylomotif.outputs import figures
from validation import cog

PEERS = {
    "logistic regression": LogisticRegression(max_iter=500),
    "random forest": RandomForestClassifier(200, random_state=0),
}


def traits(data: Path) -> dict[str, pd.Series]:
    columns = pd.read_csv(data / "traits/columns.tsv", sep="\t", index_col=0)
    table = pd.read_csv(data / "traits/traits.tsv", sep="\t", index_col=0)
    placed = cog.organisms(data / "cog2020")["order"].dropna().index
    table = table.loc[placed.intersection(cog.whole_tree(data / "cog2020", "wol").tips)]
    names = columns.index[(columns["type"] == "binary") & (columns["zeros"] == "recorded")]
    known = {name: table[name].dropna().sort_index() for name in names}
    return {name: own for name, own in known.items() if min(own.sum(), (1 - own).sum()) >= 25}


def held_out(data: Path, trait: pd.Series) -> pd.DataFrame:
    """Each organism's label, and the chance that each method gave it."""
    folder, organisms = data / "cog2020", list(trait.index)
    profiles, tree = cog.profiles(folder, organisms), cog.tree(folder, "wol", organisms)
    with threadpool_limits(1):
        found = predict_trait(profiles, trait, tree=tree, groups=cog.organisms(folder)["order"])
        split, x = PredefinedSplit(found["fold"].astype(int)), profiles.present.T.astype(np.float32)
        peers = {
            name: cross_val_predict(model, x, trait, cv=split, method="predict_proba")[:, 1]
            for name, model in PEERS.items()
        }
    table = pd.DataFrame({"label": trait.to_numpy(), "phylomotif": found["prediction"], **peers})
    return table.assign(trait=trait.name, beats_relative=found.attrs["beats_relative"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--plot", type=Path)
    given, methods = parser.parse_args(), ["phylomotif", *PEERS]
    logging.disable()
    with ProcessPoolExecutor(available_cores()) as pool:
        table = pd.concat(pool.map(partial(held_out, given.data), traits(given.data).values()))
    by_trait = table.groupby("trait")
    areas = by_trait.apply(lambda own: own[methods].apply(partial(roc_auc_score, own["label"])))
    brier = (table[methods].sub(table["label"], axis=0) ** 2).groupby(table["trait"]).mean()
    print(
        areas.round(3),
        pd.DataFrame({"AUROC": areas.mean(), "Brier": brier.mean()}).round(3),
        sep="\n",
    )
    passing = by_trait["beats_relative"].all().sum()
    print(f"{passing} of {len(areas)} beat both baselines, and tell close relatives apart.")
    if given.plot:
        curves = {
            m: calibration_bins(table[m].to_numpy(), table["label"].to_numpy()) for m in methods
        }
        with figures.styled():
            calibration_plot(curves).savefig(given.plot, dpi=110)


if __name__ == "__main__":
    main()
