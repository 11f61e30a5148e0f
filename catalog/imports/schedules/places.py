"""The folders and addresses that a schedule may read, and how they are shown."""

from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

from catalog.imports.reading.limits import ImportRefused

MASK = "***"
# Where a system keeps its settings, its secrets and its processes' environments.
_SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/run", "/sys")


def is_address(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def masked(location: str) -> str:
    """Without an address's login and query, either of which may be a password."""
    if location.startswith("/"):
        return location
    start, at, rest = location.rpartition("@")
    scheme, slashes, _ = start.partition("://")
    shown, mark, _ = rest.partition("#")[0].partition("?")
    if "?" in start:
        # The @ may lie in the query, which makes all around it secret.
        return f"{scheme}{slashes}{MASK}" if slashes else MASK
    if mark:
        shown += f"?{MASK}"
    if at:
        shown = f"{scheme}://{MASK}@{shown}" if slashes else f"{MASK}@{shown}"
    return shown


def check_place(location: str) -> None:
    if is_address(location):
        _check_address(location)
    elif location.startswith("/"):
        check_path(Path(location))
        if not Path(location).is_dir():
            raise ImportRefused(f"{location} is not a folder that the site can read.")
    else:
        raise ImportRefused("Give a folder’s full path, or an address that starts with http(s)://.")


def check_path(path: Path) -> None:
    """An import shows what it reads, so it must not read what the site keeps to itself."""
    private = [settings.DATA_DIR, settings.MEDIA_ROOT, *_SYSTEM_FOLDERS]
    if (database := settings.DATABASES["default"])["ENGINE"].endswith("sqlite3"):
        private.append(database["NAME"])
    real = path.resolve()
    if any(real.is_relative_to(Path(str(each)).resolve()) for each in private):
        raise ImportRefused(
            f"{path} is among the site’s or the system’s own files, which a schedule may not read."
        )
    if real.is_file() and real.name != path.name and real.suffix != path.suffix:
        raise ImportRefused(f"{path} is a link to another type of file.")


def _check_address(address: str) -> None:
    try:
        parts = urlsplit(address)
        is_sound = bool(parts.hostname) and parts.port != 0 and address.isprintable()
    except ValueError:
        is_sound = False
    if not is_sound:
        raise ImportRefused(
            "This is not a valid address. In a password, write / as %2F, ? as %3F and # as %23."
        )
