"""Making sure that each covariate of `analyse` is taken from its files, and not from older data.

An analysis looks a covariate's name up among the traits first, then among the organisms'
properties, and last among the families. A trait left from an earlier sheet could therefore hide
the column of the metadata, or the family, that the user now means.
"""

import dataclasses

import pandas as pd

from phylomotif.api.analyse.request import LoadRequest
from phylomotif.api.analyse.tables import Tables
from phylomotif.cypher import reads
from phylomotif.cypher.connection import Database
from phylomotif.cypher.input_record import Column, InputRecord
from phylomotif.data.covariates import covariate_column
from phylomotif.data.dataset import ORGANISM_COLUMNS, family_ids
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.study.traits import covariate_values, property_key


def resolve_covariates(
    db: Database | None, request: LoadRequest, tables: Tables, record: InputRecord
) -> Tables:
    """Return the tables, with an empty column for each stored trait that would hide a covariate.

    Storing an empty column clears the trait, which needs --replace like any other overwriting. `db`
    is None for a new study.

    A covariate that no file gives is refused, with one exception. Without --replace, it is taken
    from the study if that has it as a trait or a property of organisms, and `analyse` never loaded
    a trait of that name.
    """
    sheet = dict(tables.sheet)
    stored_traits = reads.trait_kinds(db) if db else {}
    for name in map(covariate_column, request.covariates):
        if name in sheet:
            continue
        problem = _why_not_in_files(name, tables)
        may_use_study = not request.replace and Column("Trait", name) not in record
        if problem is None:
            if name in stored_traits:
                sheet[name] = {}
        elif db and may_use_study and covariate_values(db, name, None):
            log.warning("The covariate %r is taken from the study, since no file gives it.", name)
        else:
            raise PhylomotifError(
                f"The covariate {name!r} is no column of {request.trait_file}, and not 'gene "
                f"count'. --metadata can give only {', '.join(ORGANISM_COLUMNS)}. {problem}"
            )
    return dataclasses.replace(tables, sheet=sheet)


def _why_not_in_files(name: str, tables: Tables) -> str | None:
    """Return None if a name is the gene count, a property read from --metadata, or one family.

    Otherwise return the sentence that says why it is not a family.
    """
    key = property_key(name)
    # "genes" is the property that holds an organism's gene count.
    if key == "genes" or any(value is not None for value in tables.organisms.get(key, {}).values()):
        return None
    try:
        family_ids(pd.DataFrame(tables.families), name)
    except PhylomotifError as error:
        return str(error)
    return None
