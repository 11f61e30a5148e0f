"""The site's settings and addresses, plus the unit of speed: a stock DRF list of 20 books."""

from bookrec.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.unit_urls"
