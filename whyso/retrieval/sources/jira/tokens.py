"""Jira's credentials, from the environment. They go only to the site that JIRA_URL names."""

import base64
import os
from urllib.parse import urlsplit

from whyso.retrieval.sources.service import token_in


def jira_authorization(site: str) -> str | None:
    token, email = token_in("JIRA_TOKEN", "JIRA_API_TOKEN"), token_in("JIRA_EMAIL")
    if not token or urlsplit(os.environ.get("JIRA_URL", "").lower())[:2] != urlsplit(site)[:2]:
        return None
    if email:
        return "Basic " + base64.b64encode(f"{email}:{token}".encode()).decode()
    return f"Bearer {token}"
