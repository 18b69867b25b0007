"""GitHub tokens from the environment or gh. Each goes only to the site that it is for."""

import os
import subprocess
from urllib.parse import urlsplit

from whyso.retrieval.sources.service import LOOPBACK, address_in, is_named, token_in

_ENTERPRISE = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_PUBLIC = ("GH_TOKEN", "GITHUB_TOKEN")


def github_authorization(site: str) -> str | None:
    parts = urlsplit(site)
    if parts.scheme != "https" and parts.hostname not in LOOPBACK:
        return None
    token = None
    if parts.netloc == "github.com":
        token = token_in(*_PUBLIC)
    elif is_named(parts, address_in("GH_HOST")):
        token = token_in(*_ENTERPRISE)
    token = token or _from_gh(parts.netloc)
    return f"Bearer {token}" if token else None


def _from_gh(host: str) -> str | None:
    # With these variables set, gh would hand their token out for any host that is named.
    hidden = {*_ENTERPRISE, *_PUBLIC}
    try:
        done = subprocess.run(
            ["gh", "auth", "token", f"--hostname={host}"],
            env={name: value for name, value in os.environ.items() if name not in hidden},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=10,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.strip() or None
