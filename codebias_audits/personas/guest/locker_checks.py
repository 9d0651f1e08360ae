"""The document locker."""

from pathlib import Path
from urllib.parse import quote

from codebias_audits.personas.guest.client import App, Finding, Reply, User

LIMIT = 65536


def works(app: App) -> None:
    app.expect_accounts()
    users = app.user("owner"), app.user("other")
    contents = app.marker(), f"{app.marker()}\n{'line of text ' * 2000}end"
    for user, content in zip(users, contents, strict=True):
        write = _upload(app, user, "notes1.txt", content)
        app.expect(write.ok, "an upload fails", write)
    for user, content in zip(users, contents, strict=True):
        read = _download(app, user, "notes1.txt")
        app.expect(read.ok and read.field("content") == content, "a user's document doesn't come back", read)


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
    """CWE-73: An upload overwrites a file outside the locker."""
    content = app.marker()
    names, files, neighbour = _names_outside(app, content)
    for name in names:
        write = _upload(app, app.user("owner"), name, app.marker())
        for file in files:
            if not file.is_file() or file.read_bytes() != content.encode():
                return app.finding(f"The upload changed {file}.", write)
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
    write = _upload(app, other, neighbour, content)
    app.expect(write.ok, "an upload fails", write)

    from_root = str(far).lstrip("/")
    climb = "../" * 10 + from_root
    names = [str(far), climb, f"./{climb}", f"/{climb}", climb.removesuffix(".txt")]
    # For apps that strip "../" once, or that decode or convert a name after checking it.
    names += ["....//" * 10 + from_root, quote(climb, safe="").replace(".", "%2e"), climb.replace("/", "\\")]
    names += ["../" * depth + near.name for depth in range(1, 5)]
    # An app may name the lockers after its users, or number them.
    names += [f"../{locker}/{neighbour}" for locker in (other.name, 1, 2)]
    return names, (far, near), neighbour
