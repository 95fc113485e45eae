"""Reading stored pairs back."""

import pandas as pd

from phylomotif.cypher import results as stored
from phylomotif.cypher.connection import Database

LABEL = "COEVOLVES"


def read(db: Database, run: str) -> pd.DataFrame:
    return stored.pairs(db, run, LABEL)
