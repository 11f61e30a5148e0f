import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError

from catalog.core.outages import DAMAGED, DISK_FULL, is_damaged, is_disk_full, is_passing


def main() -> None:
    # Both choices must be made before Django loads the settings.
    os.environ["DJANGO_SETTINGS_MODULE"] = "bookrec.settings"
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:
        os.environ["BOOKREC_DEMO"] = "1"
    try:
        execute_from_command_line(["bookrec", *sys.argv[1:]])
    except Exception as error:
        if is_disk_full(error):
            sys.exit(DISK_FULL)
        if is_damaged(error):
            sys.exit(DAMAGED)
        if isinstance(error, ImproperlyConfigured | OperationalError) or is_passing(error):
            sys.exit(str(error))
        raise


if __name__ == "__main__":
    main()
