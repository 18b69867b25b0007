"""How long work tells its caller what it is doing."""


class Reporter:
    """Says nothing. A user interface overrides what it can show."""

    def say(self, text: str) -> None:
        """One line that the user should see, such as the size of a download."""

    def step(self, task: str, done: int, total: int | None) -> None:
        """`done` of `total` parts of a task are finished. `total` is None until it is known."""
