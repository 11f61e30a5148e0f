"""Filling in a page's forms as a browser would."""

from collections import defaultdict
from html.parser import HTMLParser


class Tab(HTMLParser):
    """A page that stays open. Its forms hold what they held when it was loaded."""

    def __init__(self, client, address):
        super().__init__()
        self.client, self.address = client, address
        self._load(client.get(address))

    def save(self, **typed):
        """Send the form that has the most fields. A value of None unticks a box."""
        fields = max(self.forms, key=len) | typed
        return self._send({name: value for name, value in fields.items() if value is not None})

    def press(self, button):
        [form] = [
            each for each, names in zip(self.forms, self.buttons, strict=True) if button in names
        ]
        return self._send(form | {button: "1"})

    def _send(self, fields):
        response = self.client.post(self.address, fields)
        if response.status_code == 200:
            self._load(response)
        return response

    def _load(self, response):
        assert response.status_code == 200
        self.forms, self.buttons, self.choices = [], [], defaultdict(list)
        self._select = self._textarea = None
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name"), given.get("type")
        if tag == "form":
            self.forms.append(defaultdict(list))
            self.buttons.append([])
        elif tag == "button":
            self.buttons[-1].append(name)
        elif tag == "select":
            self._select = name
        elif tag == "option" and "selected" in given:
            self.forms[-1][self._select] = [given["value"]]
        elif tag == "textarea":
            self._textarea = name
        elif tag == "input" and kind in ("radio", "checkbox"):
            self.choices[name].append(given.get("value"))
            if "checked" in given:
                self.forms[-1][name].append(given.get("value", "on"))
        elif tag == "input":
            self.forms[-1][name].append(given.get("value", ""))

    def handle_data(self, text):
        if self._textarea:
            lines = text.removeprefix("\n").splitlines()
            self.forms[-1][self._textarea], self._textarea = ["\r\n".join(lines)], None
