"""The embedded broker: kombu's folder of messages, made safe to read while it is written."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    # The stubs of the two base classes name the second argument differently.
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        """kombu names a file before it fills it, and a worker that finds it empty crashes."""
        draft = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid.uuid4()}"
        try:
            draft.write_text(dumps(payload), "utf-8")
            draft.rename(f"{draft}.{queue}.msg")
        finally:
            draft.unlink(missing_ok=True)


class Transport(filesystem.Transport):
    Channel = Channel
