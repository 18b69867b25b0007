"""Mining against one plain float32 pass of its encoder, and on very long threads.

python benchmarks/mining.py CORPUS
"""

import itertools
import resource
import sys
import time
from pathlib import Path

from whyso.miner.default import DefaultMiner
from whyso.models.downloads import loading, model_folder
from whyso.progress import Reporter
from whyso.records import Thread
from whyso.retrieval.sources.files import read_path

THREADS = 40
WINDOW = 192


def compare(miner: DefaultMiner, threads: list[Thread]) -> None:
    # Imported late, so that the memory that mining needs is measured without them.
    import torch
    from transformers import AutoModel, AutoTokenizer

    folder = model_folder(miner.card.recipe.base, Reporter())
    with loading(str(folder)):
        tokenizer, plain = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    mining = reading = 0.0
    # Turn about, so that a busy moment on the machine slows both alike.
    for thread in threads:
        start = time.perf_counter()
        miner.mine(thread)
        middle = time.perf_counter()
        text = " ".join([thread.title, *(quote.text for quote in thread.sentences())])
        with torch.inference_mode():
            for window in tokenizer(text, return_tensors="pt")["input_ids"].split(WINDOW, dim=1):
                plain(window)
        mining, reading = mining + middle - start, reading + time.perf_counter() - middle
    sentences = sum(len(thread.sentences()) for thread in threads)
    print(f"{len(threads)} threads: {sentences / mining:.0f} sentences a second")
    print(f"mining takes {mining / reading:.2f} times as long as a plain pass")


def grow(miner: DefaultMiner, threads: list[Thread]) -> None:
    """Threads made of the same 500 real comments, once and ten times over."""
    real = [post for thread in threads for post in thread.posts if 0 < len(post.sentences) <= 3]
    for comments in (500, 5000):
        posts = itertools.islice(itertools.cycle(real[:500]), comments)
        unique = tuple(post.model_copy(update={"id": str(n)}) for n, post in enumerate(posts))
        thread = threads[0].model_copy(update={"posts": unique})
        start = time.perf_counter()
        miner.mine(thread)
        seconds = time.perf_counter() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{comments} comments: {seconds:.0f} s, {peak:.2f} GB at the peak")


def main(corpus: str) -> None:
    found = (item for item in read_path(Path(corpus)) if isinstance(item, Thread))
    threads, miner = list(itertools.islice(found, 300)), DefaultMiner()
    grow(miner, threads)
    compare(miner, threads[:THREADS])


if __name__ == "__main__":
    main(*sys.argv[1:])
