"""whyso answers "why was X designed this way?" with quotes from a project's tracker."""

from whyso.api import Whyso
from whyso.errors import WhysoError
from whyso.progress import Reporter
from whyso.settings import Settings

__all__ = ["Reporter", "Settings", "Whyso", "WhysoError"]
