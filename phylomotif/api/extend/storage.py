"""Reading stored extensions back."""

import pandas as pd

from phylomotif.cypher import results as stored
from phylomotif.cypher.connection import Database

LABEL = "Extension"


def read(db: Database, run: str) -> pd.DataFrame:
    return stored.nodes(db, run, LABEL)
