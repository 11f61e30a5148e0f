import logging
import re

# One-time links, and passwords inside addresses.
_SECRETS = re.compile(r"(/setup/|/password/reset/|invitation=)[\w-]+|(://)[^/\s@]+(?=@)")


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _SECRETS.sub(r"\1\2***", super().format(record))
