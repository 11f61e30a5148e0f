"""The Jinja2 environment of readers' pages: what every template can call."""

from datetime import date, datetime
from functools import lru_cache
from typing import Any

import jinja2
from django.contrib.humanize.templatetags.humanize import intcomma, naturaltime
from django.template import defaultfilters, defaulttags
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone, translation
from django_htmx.jinja import htmx_script

from bookrec.presenters.covers import cover_path
from bookrec.web import filters
from catalog.books.languages import language_name


def environment(**options: Any) -> jinja2.Environment:
    env = jinja2.Environment(**options)
    env.install_gettext_translations(translation, newstyle=True)  # type: ignore[attr-defined]
    env.globals.update(htmx_script=htmx_script, querystring=querystring, static=static, url=url)
    env.filters.update(
        bar_height=filters.bar_height,
        by_role=filters.by_role,
        capfirst=defaultfilters.capfirst,
        cover_classes=filters.cover_classes,
        cover_path=cover_path,
        cover_title=filters.cover_title,
        credit_words=filters.credit_words,
        date=local_date,
        in_words=filters.in_words,
        intcomma=intcomma,
        language_name=language_name,
        linebreaks=defaultfilters.linebreaks_filter,
        linebreaksbr=defaultfilters.linebreaksbr,
        naturaltime=naturaltime,
        one_decimal=filters.one_decimal,
        shelf_name=filters.shelf_name,
        stars=filters.stars,
        their_rating=filters.their_rating,
        truncatechars=defaultfilters.truncatechars,
    )
    return env


# A page of cards has over a hundred addresses, and many pages have the same ones.
@lru_cache(maxsize=20_000)
def url(route: str, *args: int | str) -> str:
    return reverse(route, args=args)


@jinja2.pass_context
def querystring(context: Any, **changes: Any) -> str:
    """This page's query with some changes. None removes a parameter."""
    return defaulttags.querystring(context, context["request"].GET, **changes)


def local_date(value: date | None, pattern: str) -> str:
    if isinstance(value, datetime):
        value = timezone.localtime(value)
    return defaultfilters.date(value, pattern)
