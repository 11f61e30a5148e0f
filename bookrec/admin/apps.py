from django.contrib.admin import apps


class AdminConfig(apps.SimpleAdminConfig):
    """The pages are registered with the addresses, which workers and jobs never load."""

    default_site = "bookrec.admin.site.OperatorSite"
