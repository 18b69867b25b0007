"""Run by test_first_calls.py: makes the first call of every kind at once, in a new process.

It prints what each call gave, and which modules were first imported without the lock that makes
importing safe. A race shows only now and then, but an import without the lock shows every time.
"""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from whyso import Whyso
from whyso.lazy import LOADING


class ImportWatcher:
    def __init__(self):
        self.unlocked = []

    def find_spec(self, name, *_):
        # LangChain imports a few small modules of its own during a call, out of whyso's reach.
        exempt = name.startswith("langchain_core.") or name.split(".")[0] in sys.stdlib_module_names
        if not exempt and not LOADING._is_owned():
            self.unlocked.append(name)


def main(question, file):
    whyso, watcher = Whyso(), ImportWatcher()
    calls = {
        "ask": lambda: len(whyso.ask(question).analysis.tradeoff),
        "quick": lambda: whyso.ask(question, quick=True).threads[0].key,
        "show": lambda: bool(whyso.show("PARCEL-3").solutions),
        "adr": lambda: whyso.adr("PARCEL-5").thread.key,
        "review": lambda: whyso.review("PARCEL-6").thread.key,
        "history": lambda: bool(whyso.history("payload size limit").changes),
        "add": lambda: whyso.add(file).warnings,
    }
    start = threading.Barrier(len(calls))

    def at_once(call):
        start.wait()
        return call()

    sys.meta_path.insert(0, watcher)
    with ThreadPoolExecutor(len(calls)) as pool:
        results = dict(zip(calls, pool.map(at_once, calls.values()), strict=True))
    print(json.dumps({"results": results, "unlocked": watcher.unlocked}))


if __name__ == "__main__":
    main(*sys.argv[1:])
