"""Every failure that whyso expects. A message is one line: what failed, and what to try."""


class WhysoError(Exception):
    """Something could not be done."""


class SourceError(WhysoError):
    """A file or tracker could not be read."""


class StoreError(WhysoError):
    """The store is empty, cannot be opened, or lacks what was asked for."""


class ModelError(WhysoError):
    """A model could not be downloaded, loaded or run."""
