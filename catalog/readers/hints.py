"""Age band and country: optional hints for recommendations, and never shown to anyone else."""

from bisect import bisect_right
from functools import cache, lru_cache

from django_countries import countries

# Each band's lowest age stands for it in `Reader.age`.
AGE_BANDS = {"under 18": 5, "18-24": 18, "25-34": 25, "35-44": 35, "45-54": 45, "55+": 55}
_LOWEST_AGES = list(AGE_BANDS.values())
_OTHER_NAMES = {"united states": "US", "uk": "GB", "england": "GB", "scotland": "GB", "wales": "GB"}


def age_band_number(age: int | None) -> int:
    """From 1, or 0 if unknown."""
    return bisect_right(_LOWEST_AGES, age or 0)


def age_band(age: int | None) -> str:
    return ["", *AGE_BANDS][age_band_number(age)]


@cache
def country_names() -> dict[str, str]:
    """By ISO 3166 code, in alphabetical order."""
    return {country.code: str(country.name) for country in countries}


def country_code(location: str) -> str:
    """Of a location that ends in its country, as "porto, portugal" does; or ""."""
    return _code_of(location.rpartition(",")[2].strip().lower())


def country_number(location: str) -> int:
    """ISO 3166's, or 0 if unknown."""
    return _number_of(country_code(location))


@lru_cache(maxsize=4096)
def _code_of(name: str) -> str:
    by_name = (code for code, known in country_names().items() if known.lower() == name)
    return _OTHER_NAMES.get(name) or countries.alpha2(name) or next(by_name, "")


@cache
def _number_of(code: str) -> int:
    return countries.numeric(code) or 0
