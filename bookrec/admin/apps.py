from importlib import import_module

from django.contrib.admin import apps


class AdminConfig(apps.AdminConfig):
    default_site = "bookrec.admin.site.OperatorSite"

    def ready(self) -> None:
        super().ready()
        # These pages call workflows, which lie above the apps whose models they show.
        for name in ("books", "merges", "readers"):
            import_module(f"bookrec.admin.{name}")
