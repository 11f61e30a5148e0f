import logging
import re

# One-time links, and passwords inside addresses.
_SECRETS = re.compile(r"(/setup/|/password/reset/|invitation=)[\w-]+|(://)[^/\s@]+(?=@)")


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        if record.name == "celery.beat":
            # While the broker is down, it would print its stack for every task that is due.
            text = text.partition("\n")[0]
        return _SECRETS.sub(r"\1\2***", text)
