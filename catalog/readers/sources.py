from django.core.management import CommandError

from catalog.readers.models import Source


def chosen_source(name: str | None) -> Source | None:
    """For a command's --source, which a site with one source can do without."""
    sources = {source.name: source for source in Source.objects.order_by("name")}
    if name is None and len(sources) <= 1:
        return next(iter(sources.values()), None)
    if name is None or name.lower() not in sources:
        known = ", ".join(sources) or "this site has none"
        raise CommandError(f"Name the readers' source with --source: {known}.")
    return sources[name.lower()]
