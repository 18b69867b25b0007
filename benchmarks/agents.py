"""A whole `ask --model local` against plain transformers in float32, on the store in WHYSO_HOME.

python benchmarks/agents.py QUESTION
"""

import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import Any

from whyso.api import Whyso
from whyso.models.chat.engines import Request, TorchEngine
from whyso.models.downloads import model_folder
from whyso.progress import Reporter
from whyso.settings import load_settings

TOKENS = 300


class Recording:
    """An engine that keeps each request with its result, and the time they took."""

    def __init__(self, engine: Any) -> None:
        self.engine, self.seconds = engine, 0.0
        self.calls: list[tuple[str, Request, Any]] = []

    def write(self, batch: Sequence[Request]) -> Any:
        return self.run("write", batch)

    def next_logits(self, batch: Sequence[Request]) -> Any:
        return self.run("next_logits", batch)

    def run(self, method: str, batch: Sequence[Request]) -> Any:
        start = time.perf_counter()
        results = getattr(self.engine, method)(batch)
        self.seconds += time.perf_counter() - start
        self.calls += [(method, *both) for both in zip(batch, results, strict=True)]
        return results


def main(question: str) -> None:
    settings = load_settings(model="local")
    start = time.perf_counter()
    command = [sys.executable, "-m", "whyso", "ask", "--full", "--model", "local", question]
    subprocess.run(command, check=True)
    whole = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    print(f"\na whole ask: {whole:.0f} s, {peak:.1f} GB", flush=True)

    whyso = Whyso(settings)
    model: Any = whyso._chat_model._model
    model.engine = fast = Recording(model.engine)
    whyso.ask(question, quick=False)
    folder = model_folder(settings.local_model, Reporter())
    plain = Recording(TorchEngine(folder, model.tokenizer, plain=True))

    prompt = model.tokenizer("Once upon a time", return_tensors="pt")
    start = time.perf_counter()
    plain.engine.model.generate(**prompt, min_new_tokens=TOKENS, max_new_tokens=TOKENS)
    writing = time.perf_counter() - start
    print(f"float32 writes {TOKENS} tokens in {writing:.0f} s")
    print(f"the ask took as long as {TOKENS * whole / writing:.0f} tokens")

    for method, request, result in fast.calls:
        [wide] = plain.run(method, [request])
        for name, output in (("int8", result), ("float32", wide)):
            tokens = output if method == "write" else [output.argmax()]
            print(f"{name:>8}: {model.tokenizer.decode(tokens)!r}", flush=True)
    print(f"{len(fast.calls)} prompts: {fast.seconds:.0f} s; one by one: {plain.seconds:.0f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
