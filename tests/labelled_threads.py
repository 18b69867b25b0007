"""Small threads and their labels, for the tests of the miner, its scores and its training."""

from whyso.retrieval.sources.plain import read_plain


def plain_thread(*texts, state="Fixed"):
    posts = [{"author": f"user{n % 2}", "text": text} for n, text in enumerate(texts)]
    return read_plain({"key": "T-1", "title": "Bound the cache", "state": state, "posts": posts})


def label_of(thread, solutions):
    sentences = [{"post": q.post, "start": q.start, "end": q.end} for q in thread.sentences()]
    return {"corpus": "mine", "thread": thread.key, "sentences": sentences, "solutions": solutions}
