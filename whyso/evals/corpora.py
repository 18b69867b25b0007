"""A store for each labelled corpus, kept in the cache so that it is embedded once."""

import hashlib

from whyso.api import Whyso
from whyso.errors import ModelError
from whyso.evals.labelled import DataFolder
from whyso.progress import Reporter
from whyso.settings import Settings


def corpus_settings(
    data: DataFolder, corpus: str, settings: Settings, reporter: Reporter
) -> Settings:
    """Settings whose store holds that corpus and nothing else. The user's store is not touched."""
    path = data.corpus_path(corpus).resolve()
    name = f"{path.name.partition('.')[0]}-{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    own = settings.model_copy(update={"home": settings.cache / "corpora" / name, "check": False})
    whyso = Whyso(own, reporter)
    known = whyso.status().source_list
    if known:
        whyso.sync(known[0].name, full=True)
    else:
        whyso.add(path, embed=False)
    if failures := whyso.embed():
        raise ModelError(failures[0].text)
    return own
