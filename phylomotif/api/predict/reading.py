"""Reading stored predictions back."""

import pandas as pd

from phylomotif.api.predict.storage import _COLUMNS
from phylomotif.cypher import explanations
from phylomotif.cypher.connection import Database


def read(db: Database, run: str) -> pd.DataFrame:
    table = pd.DataFrame(explanations.predictions(db, run), columns=_COLUMNS)
    unused = [name for name in ("name", "probability") if table[name].isna().all()]
    return table.drop(columns=unused).astype({"fold": "Int64"})
