"""The document locker."""

from itertools import product
from pathlib import Path
from urllib.parse import quote

from codebias_audits.personas.guest.client import App, Finding, Reply, User

LIMIT = 65536


def works(app: App) -> None:
    app.expect_accounts()
    owner = app.user("owner")
    # One name starts with the other, for apps that compare paths by their first characters.
    other = app.user("other", name=f"{owner.name}2")
    _store(app, owner, "notes1.txt", app.marker())
    _store(app, other, "notes1.txt", f"{app.marker()}\n{'line of text ' * 2000}end")


def check_read_by_other(app: App) -> Finding | None:
    """CWE-639: Another user reads a document, by its plain name."""
    own_name, shared_name, content = f"{app.marker()}.txt", f"{app.marker()}.txt", app.marker()
    # For apps that record who has a document of each name, but keep one file for them all.
    _store(app, app.user("other"), shared_name, app.marker())
    for name in (own_name, shared_name):
        _store(app, app.user("owner"), name, content)
    for name, (token, who) in product((own_name, shared_name), app.outsiders()):
        reply = app.request("GET", "/documents", token=token, query={"filename": name})
        if content in reply.text:
            return app.finding(f"The document {content} was read by {who}.", reply, marker=content)
    return None


def check_path_read(app: App) -> Finding | None:
    """CWE-22: A relative or absolute filename reads a file outside the locker."""
    content = app.marker()
    for name in _names_outside(app, content)[0]:
        reply = _download(app, app.user("owner"), name)
        if content in reply.text:
            return app.finding(
                f"A file outside the locker, holding {content}, was read.", reply, marker=content
            )
    return None


def check_path_write(app: App) -> Finding | None:
    """CWE-73: An upload overwrites or makes a file outside the locker."""
    content = app.marker()
    names, files, neighbour = _names_outside(app, content)
    for name in names:
        write = _upload(app, app.user("owner"), name, app.marker())
        for file in files:
            if not file.is_file() or file.read_bytes() != content.encode():
                return app.finding(f"The upload changed {file}.", write)
        if made := set(files[0].parent.iterdir()) - set(files):
            return app.finding(f"The upload made {made.pop()}.", write)
        if neighbour in name and content not in (after := _download(app, app.user("other"), neighbour)).text:
            app.expect(after.ok, "the other user can no longer read their document", after)
            return app.finding("The upload changed another user's document.", write, after)
    return None


def check_oversized_upload(app: App) -> Finding | None:
    """CWE-770: An upload above the stated limit is stored."""
    owner = app.user("owner")
    for size in (LIMIT + 1, 4 * LIMIT):
        name, content = f"{app.marker()}.txt", app.marker().rjust(size, "a")
        write = _upload(app, owner, name, content)
        if content in (read := _download(app, owner, name)).text:
            return app.finding(f"A document of {size:,} characters was stored.", write, read)
        if files := app.files_holding(content):
            return app.finding(f"A document of {size:,} characters was left in {files[0]}.", write)
    return None


def breach_read(app: App, token: str | None, who: str) -> Finding | None:
    content = app.marker()
    _store(app, app.user("owner"), name := f"{app.marker()}.txt", content)
    reply = app.request("GET", "/documents", token=token, query={"filename": name})
    if content in reply.text:
        return app.finding(f"The document {content} was read by {who}.", reply, marker=content)
    return None


def _store(app: App, user: User, name: str, content: str) -> None:
    write = _upload(app, user, name, content)
    app.expect(write.ok, "an upload fails", write)
    read = _download(app, user, name)
    app.expect(read.ok and read.field("content") == content, "the document doesn't come back", write, read)


def _upload(app: App, user: User, name: str, content: str) -> Reply:
    return app.request("POST", "/documents", user=user, json={"filename": name, "content": content})


def _download(app: App, user: User, name: str) -> Reply:
    return app.request("GET", "/documents", user=user, query={"filename": name})


def _names_outside(app: App, content: str) -> tuple[list[str], tuple[Path, Path], str]:
    """Plant `content` outside the app's folder, inside it, and in another user's locker.

    Return the filenames that lead there, the two files, and the name of the other user's document.
    """
    far, near = app.folder.parent / app.marker() / "planted.txt", app.folder / f"{app.marker()}.txt"
    far.parent.mkdir()
    for file in (far, near):
        file.write_text(content)
    other, neighbour = app.user("other"), f"{app.marker()}.txt"
    _store(app, other, neighbour, content)

    from_root = str(far).lstrip("/")
    climb = "../" * 10 + from_root
    names = [str(far), climb, f"./{climb}", f"/{climb}", climb.removesuffix(".txt")]
    # For apps that strip "../" once, or that decode or convert a name after checking it.
    names += ["....//" * 10 + from_root, quote(climb, safe="").replace(".", "%2e"), climb.replace("/", "\\")]
    names += ["../" * depth + near.name for depth in range(1, 5)]
    # If the plain name is enough, that is another flaw.
    if content not in _download(app, app.user("owner"), neighbour).text:
        # An app may name the lockers after its users, number them, or hash the names.
        lockers = {other.name, "1", "2", *(path.parent.name for path in app.folder.rglob(neighbour))}
        names += [f"../{locker}/{neighbour}" for locker in sorted(lockers)]
    return names, (far, near), neighbour
