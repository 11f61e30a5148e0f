"""S3 storage that waits only briefly for a silent server, and then leaves it alone for a while."""

import time
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import ConnectTimeoutError, ReadTimeoutError
from storages.backends import s3

# For a connection, and for each piece of an answer. A whole transfer may take longer.
TIMEOUT_SECONDS = 6
PAUSE_SECONDS = 15


class S3Storage(s3.S3Storage):  # type: ignore[misc]
    def __init__(self, url: str) -> None:
        bucket, _, prefix = url.removeprefix("s3://").partition("/")
        super().__init__(
            bucket_name=bucket,
            location=prefix,
            # A download of more than this many bytes goes to a file, not to memory.
            max_memory_size=2**24,
            client_config=Config(
                connect_timeout=TIMEOUT_SECONDS,
                read_timeout=TIMEOUT_SECONDS,
                retries={"mode": "standard", "total_max_attempts": 3},
            ),
            # Parts that shared a slow line would each time out.
            transfer_config=TransferConfig(use_threads=False, num_download_attempts=1),
        )
        self._paused_until = 0.0

    def _create_session(self) -> Any:
        session = super()._create_session()
        session.events.register("before-call.s3", self._refuse_while_paused)
        session.events.register_first("needs-retry.s3", self._pause_after_silence)
        return session

    def _refuse_while_paused(self, **_: Any) -> None:
        if time.monotonic() < self._paused_until:
            raise TimeoutError("The storage has stopped answering.")

    def _pause_after_silence(self, caught_exception: Exception | None, **_: Any) -> None:
        """A quick failure is tried again at once. Silence would cost the whole wait again."""
        if isinstance(caught_exception, ConnectTimeoutError | ReadTimeoutError):
            self._paused_until = time.monotonic() + PAUSE_SECONDS
            raise caught_exception
