from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """Tells how far a job has come. A part of the job reports from 0 to 1 within its own span."""

    listener: Callable[[str, float], None] = lambda activity, share: None
    start: float = 0
    end: float = 1

    def __call__(self, activity: str, share: float = 0) -> None:
        self.listener(activity, self._at(share))

    def span(self, start: float, end: float) -> Progress:
        return Progress(self.listener, self._at(start), self._at(end))

    def _at(self, share: float) -> float:
        return self.start + share * (self.end - self.start)
