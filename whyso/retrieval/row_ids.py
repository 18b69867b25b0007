"""Long lists of row ids, as arrays. Python takes several times as long to fetch them one by one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from whyso.retrieval.store.database import Database

RowIds = NDArray[np.int64]


def row_ids(db: Database, sql: str, parameters: Sequence[str]) -> RowIds:
    """The column `id` of a query."""
    joined = db.value(f"SELECT group_concat(id) FROM ({sql})", parameters)
    return np.fromstring(joined or "", np.int64, sep=",")
