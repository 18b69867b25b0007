"""One settings object. An argument beats a `WHYSO_` variable, which beats `config.toml`."""

import re
import tomllib
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from whyso.errors import WhysoError

# `--model local` is short for the small model.
LOCAL = "local"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"

Device = Literal["auto", "cpu", "cuda", "mps"]

# In characters. It is about twenty pages, so a question may hold a pasted stack trace.
LONGEST_QUESTION = 50_000

# The commit of each Hugging Face model that whyso names by default, so that a publisher's update
# cannot change the model under whyso's trained weights. A store's vectors and mined results do not
# record these. So whoever moves the pin of a model that made them must also train again what is
# built on it, and add a migration that deletes them.
PINNED_REVISIONS = {
    SMALL_MODEL: "31b70e2e869a7173562077fd711b654946d38674",
    EMBEDDER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    RERANKER: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    ENTAILMENT_MODEL: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "deepset/roberta-base-squad2": "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    "deepset/tinyroberta-squad2": "12b287c9df677e28b07f0a023850dba68c997dbf",
    "google-bert/bert-large-uncased": "6da4b6a26a1877e173fca3225479512db81a5e5b",
    "meta-llama/Llama-2-7b-hf": "01c7f73d771dfac7d292323805ebc428287df4f9",
    "mixedbread-ai/mxbai-rerank-xsmall-v1": "b5c6e9da73abc3711f593f705371cdbe9e0fe422",
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WHYSO_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("whyso", appauthor=False))
    cache: Path = Field(default_factory=lambda: user_cache_path("whyso", appauthor=False))
    device: Device = "auto"
    miner: Literal["chat"] | Path | None = None
    # Whether the chat miner may be asked about a thread that `whyso mine` has not given it yet.
    mine_on_demand: bool = True
    ray: str = ""  # HOST:PORT of the Ray cluster on which `add`, `sync` and `mine` run models
    model: str = ""  # With no chat model, the agents quote and write nothing.
    base_url: str | None = None
    timeout: float = Field(default=120, gt=0)
    context: int = Field(default=32768, ge=1024)  # how many tokens the chat model can hold
    quick: bool = False
    web: bool = False
    web_fallback: Literal["brave", "mojeek", "startpage", "yahoo"] | None = None
    check: bool = False
    fetch: bool = True
    corrections: bool = True  # whether answers heed them
    chat_any_site: bool = False
    aspects: int | None = Field(default=None, ge=1, le=6)
    passages: int | None = Field(default=None, ge=1, le=10)

    @field_validator("home", "cache", "miner")
    @classmethod
    def _expand_home(cls, path: Path | str | None) -> Path | str | None:
        if not isinstance(path, Path):
            return path
        # Left as it is, such a path would make a folder named `~name` wherever whyso is run.
        if str(expand_home(path)).startswith("~"):
            raise ValueError(f"{path} is in the home folder of an unknown user")
        return expand_home(path)

    @field_validator("model", mode="before")
    @classmethod
    def _none_is_empty(cls, model: object) -> object:
        return "" if model is None else model

    @property
    def local_model(self) -> str:
        """The hub name or folder of a chat model that whyso runs itself."""
        return SMALL_MODEL if self.model == LOCAL else self.model

    @property
    def remote_model(self) -> tuple[str, str] | None:
        """The provider and its name for the chat model, or None unless it is on a server."""
        if self.model in ("", LOCAL):
            return None
        named = re.fullmatch(r"([a-z_]{2,}):(.+)", self.model)
        if named and not Path(self.model).is_dir():
            return named[1], named[2]
        return ("openai", self.model) if self.base_url else None

    @property
    def is_remote_model(self) -> bool:
        return self.remote_model is not None


def expand_home(path: str | Path) -> Path:
    """As a shell does it: `~name` stays as it is if there is no such user."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        return Path(path)


def load_settings(**given: Any) -> Settings:
    """The settings in force. An argument that is None counts as not given."""
    where = "the settings"
    try:
        chosen = Settings(**{name: value for name, value in given.items() if value is not None})
        file = chosen.home / "config.toml"
        if not file.is_file():
            return chosen
        where = str(file)
        stored = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        return Settings(**stored | chosen.model_dump(include={"home", *chosen.model_fields_set}))
    except ValidationError as error:
        first = error.errors()[0]
        raise WhysoError(f"{first['loc'][0]} in {where}: {first['msg']}") from error
    except (ValueError, OSError) as error:
        raise WhysoError(f"{where} could not be read: {error}") from error
