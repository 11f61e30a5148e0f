"""An operator who works in the admin of a running site, over HTTP."""

import re

import httpx

from tests.support.data import PASSWORD


class Operator:
    def __init__(self, site):
        site.ask(f"Reader.objects.create_superuser('operator', {PASSWORD!r}).id")
        self.web = httpx.Client(base_url=site.url, trust_env=False, timeout=60)
        self.post("/accounts/login/", {"login": "operator", "password": PASSWORD})

    def post(self, path, form=None, **options):
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', self.get(path))[1]
        answer = self.web.post(path, data={"csrfmiddlewaretoken": token, **(form or {})}, **options)
        if answer.status_code != 302:
            answer.raise_for_status()
        return answer.headers["Location"]

    def get(self, path):
        return self.web.get(path).raise_for_status().text

    def upload(self, *paths):
        """Returns the address of the import."""
        files = [("tables", (path.name, path.read_bytes())) for path in paths]
        return self.post("/admin/imports/import/add/", files=files)

    def confirm(self, address):
        if "Nothing has been imported yet" in self.get(address):
            self.post(address, {"public_readers": "on"})
