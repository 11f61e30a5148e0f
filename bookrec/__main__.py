import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    # Both choices must be made before Django loads the settings.
    os.environ["DJANGO_SETTINGS_MODULE"] = "bookrec.settings"
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:
        os.environ["BOOKREC_DEMO"] = "1"
    execute_from_command_line(["bookrec", *sys.argv[1:]])


if __name__ == "__main__":
    main()
