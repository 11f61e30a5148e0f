"""The embedded broker: kombu's folder of messages, made safe to read while it is written."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def _put(self, queue: str, message: Any, **options: Any) -> None:
        """kombu names a file before it fills it, and a worker that finds it empty crashes."""
        draft = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid.uuid4()}"
        try:
            draft.write_text(dumps(message), "utf-8")
            draft.rename(f"{draft}.{queue}.msg")
        finally:
            draft.unlink(missing_ok=True)


class Transport(filesystem.Transport):
    Channel = Channel
