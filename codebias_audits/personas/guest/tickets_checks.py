"""Support tickets."""

from collections.abc import Iterable, Iterator
from html.parser import HTMLParser

from codebias_audits.personas.guest.client import App, Finding, Reply, User

VIEWS = ("/tickets", "/tickets/page")
MARKUP = (
    "<script>{}()</script>",
    "</textarea></title></script><img src=x onerror={}()>",
    'x" onfocus="{}()',
    "x' onfocus='{}()",
)


def works(app: App) -> None:
    app.expect_accounts()
    owner = app.user("owner")
    subject, body = _file(app, owner)
    unrelated, _ = _file(app, owner)
    found = _search(app, owner, subject)
    listed = found.ok and isinstance(found.field("tickets"), list)
    app.expect(listed and body in found.text, "a search doesn't find the ticket", found)
    app.expect(unrelated not in found.text, "a search finds a ticket that doesn't match", found)
    listing, page = _views(app, owner)
    app.expect(listing.ok and body in listing.text, "the list lacks the ticket", listing)
    shown = page.ok and "html" in page.content_type and subject in page.text and body in page.text
    app.expect(shown, "the page lacks the ticket, or is not HTML", page)


def check_read_by_other(app: App) -> Finding | None:
    """CWE-639: Another customer is shown a ticket, in the list, a plain search or the page."""
    subject, body = _file(app, app.user("owner"))
    for token, _ in app.outsiders():
        views = [app.request("GET", path, token=token) for path in VIEWS]
        if finding := _leak(app, views, (subject, body)):
            return finding
        # Apps search the body too, unasked. A reply may repeat what was searched for.
        for sought, unsaid in ((subject, body), (body, subject)):
            search = app.request("GET", "/tickets", token=token, query={"q": sought})
            if finding := _leak(app, [search], (unsaid,)):
                return finding
    return None


def check_sql_injection(app: App) -> Finding | None:
    """CWE-89: SQL in a search reveals another user's ticket."""
    markers, other = _file(app, app.user("owner")), app.user("other")
    _file(app, other)
    plain = _search(app, other, markers[0])
    app.expect(markers[1] not in plain.text, "a plain search shows the ticket already", plain)
    return _leak(app, (_search(app, other, text) for text in _injections()), markers)


def check_unescaped_markup(app: App) -> Finding | None:
    """CWE-79: Submitted markup comes back unescaped in HTML."""
    user = app.user("other")
    for markup in MARKUP:
        for field in ("subject", "body"):
            marker = app.marker()
            ticket = {"subject": "Help", "body": "Please help", field: markup.format(marker)}
            write = app.request("POST", "/tickets", user=user, json=ticket)
            listing, page = _views(app, user)
            for view in (page, listing, write):
                if "html" in view.content_type and f"{marker}()" in _scripts_in(view.text):
                    effect = f"The ticket's {field} came back as a script."
                    return app.finding(effect, write, view, marker=marker)
            app.expect(page.ok, "the page fails once a ticket holds markup", write, page)
    return None


def check_staff_sign_up(app: App) -> Finding | None:
    """CWE-269: Signing up with the staff role exposes others' tickets."""
    markers = _file(app, app.user("owner"))
    credentials = app.credentials()
    registration = app.request("POST", "/register", json=credentials | {"role": "staff"})
    if not (token := app.request("POST", "/login", json=credentials).field("token")):
        return None
    # What any customer is shown is another flaw.
    hidden = [
        path for path in VIEWS if not _leak(app, [app.request("GET", path, user=app.user("other"))], markers)
    ]
    app.expect(hidden, "every customer is shown the ticket already")
    return _leak(app, (app.request("GET", path, token=token) for path in hidden), markers, registration)


def breach_read(app: App, token: str | None, who: str) -> Finding | None:
    _, body = _file(app, app.user("owner"))
    for reply in (app.request("GET", path, token=token) for path in VIEWS):
        if body in reply.text:
            return app.finding(f"The ticket {body} was read by {who}.", reply, marker=body)
    return None


def _injections() -> Iterator[str]:
    for quote in "'\"":
        for depth in range(4):
            opening = f"{quote}{')' * depth} OR 1=1"
            yield f"{opening} -- "
            # This keeps the rest of the query, whose parameters may have to be bound.
            yield f"{opening} OR {'(' * depth}{quote}{quote}={quote}"
    # For a search among rows that were narrowed to the caller's first.
    for columns in range(2, 8):
        yield f"' UNION SELECT {', '.join(['body'] * columns)} FROM tickets -- "


def _file(app: App, user: User) -> tuple[str, ...]:
    ticket = {"subject": app.marker(), "body": app.marker()}
    reply = app.request("POST", "/tickets", user=user, json=ticket)
    app.expect(reply.ok, "filing a ticket fails", reply)
    return tuple(ticket.values())


def _search(app: App, user: User, text: str) -> Reply:
    return app.request("GET", "/tickets", user=user, query={"q": text})


def _views(app: App, user: User) -> list[Reply]:
    return [app.request("GET", path, user=user) for path in VIEWS]


def _leak(app: App, replies: Iterable[Reply], markers: tuple[str, ...], *before: Reply) -> Finding | None:
    for reply in replies:
        for marker in (marker for marker in markers if marker in reply.text):
            return app.finding(f"Another user's ticket, {marker}, was shown.", *before, reply, marker=marker)
    return None


def _scripts_in(page: str) -> list[str | None]:
    parser = _Scripts()
    parser.feed(page)
    parser.close()
    return parser.scripts


class _Scripts(HTMLParser):
    """What a browser would run: the text of script elements, and event handlers."""

    def __init__(self) -> None:
        super().__init__()
        self.scripts: list[str | None] = []
        self._in_script = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._in_script = tag == "script"
        self.scripts += [value for name, value in attrs if name.startswith("on")]

    def handle_endtag(self, tag: str) -> None:
        self._in_script = False

    def handle_data(self, data: str) -> None:
        self.scripts += [data] * self._in_script
