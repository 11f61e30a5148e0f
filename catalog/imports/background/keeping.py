"""Giving the site a background, and taking it away. A site has one at most."""

from collections.abc import Mapping

from catalog.core.locks import lock_site
from catalog.imports.models import Background
from catalog.site.models import BACKGROUND_CREDIT, Site, record_change


@lock_site()
def replace_background(background: Background, credit: Mapping[str, str]) -> None:
    Background.objects.all().delete()
    background.save()
    _credit({BACKGROUND_CREDIT: {**credit, "title": background.title}})


@lock_site()
def remove_background() -> None:
    if Background.objects.all().delete()[0]:
        _credit({})


def _credit(own: Mapping[str, Mapping[str, str]]) -> None:
    others = {name: each for name, each in Site.load().credits.items() if name != BACKGROUND_CREDIT}
    Site.objects.update_or_create(id=1, defaults={"credits": {**others, **own}})
    record_change(bulk=True)
