"""A page's form, sent as a browser would send it."""

from html.parser import HTMLParser


class OpenForm(HTMLParser):
    """The first form of that page that has this field, with the values that the page shows now."""

    def __init__(self, client, path, field, page=None):
        super().__init__()
        self._client, self._forms, self._open = client, [], None
        # For each field that is marked as invalid, this holds the id of its description.
        self.invalid = {}
        self.feed((page or client.get(path)).text)
        action, self.values = next(form for form in self._forms if field in form[1])
        self._action = action or path

    def send(self, **changes):
        return self._client.post(self._action, self.values | changes)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "form":
            self._forms.append((attributes.get("action"), {}))
        elif tag in ("input", "select", "textarea") and attributes.get("name") not in (None, "once"):
            if attributes.get("aria-invalid") == "true":
                self.invalid[attributes["name"]] = attributes["aria-describedby"]
            sent = self._forms[-1][1].setdefault(attributes["name"], [])
            if tag != "input":
                self._open = tag, sent, len(sent)
            elif attributes.get("type") not in ("checkbox", "radio"):
                sent.append(attributes.get("value", ""))
            elif "checked" in attributes:
                sent.append(attributes.get("value", "on"))
        elif tag == "option" and self._open:
            _, sent, place = self._open
            if len(sent) == place or "selected" in attributes:
                sent[place:] = [attributes["value"]]

    def handle_data(self, text):
        if self._open and self._open[0] == "textarea":
            self._open[1].append(text.removeprefix("\n").replace("\n", "\r\n"))

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None
