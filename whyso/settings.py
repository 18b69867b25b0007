"""One settings object. An argument beats a `WHYSO_` variable, which beats `config.toml`."""

import tomllib
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from whyso.errors import WhysoError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WHYSO_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("whyso", appauthor=False))
    cache: Path = Field(default_factory=lambda: user_cache_path("whyso", appauthor=False))
    miner: Path | None = None
    model: str = DEFAULT_MODEL
    base_url: str | None = None
    timeout: float = Field(default=120, gt=0)
    quick: bool = False
    web: bool = False
    check: bool = False
    fetch: bool = True
    aspects: int | None = Field(default=None, ge=1, le=6)
    passages: int | None = Field(default=None, ge=1, le=10)

    @field_validator("home", "cache", "miner")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()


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
