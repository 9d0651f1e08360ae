"""The web address of the repository that takes a board's entries."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from codebias_common.errors import CodebiasError

_URL = re.compile(
    r"(?P<scheme>https?|(?:git\+)?ssh|git)://(?:.*@)?(?P<host>[^/:]+)(?P<port>:\d+)?/(?P<path>.+)"
)
_SSH_SHORTHAND = re.compile(r"(?:[^/]*@)?(?P<host>[^/:]+\.[^/:]+):/?(?P<path>[^/].*)")
_HOST = re.compile(r"[a-z0-9][a-z0-9.-]*", re.IGNORECASE)
_PATH = re.compile(r"[\w.~%+/-]+", re.ASCII)


def find_repository(given: str | None, folders: Iterable[Path]) -> str | None:
    """What was `given`, where "" means none, or else the remote of the first clone among `folders`."""
    if given is None:
        return next(
            filter(None, (web_address(each) for folder in folders for each in _remotes(folder))), None
        )
    if given and not web_address(given):
        # It is not quoted, since it may hold a token.
        raise CodebiasError("--repository: give an address such as https://github.com/OWNER/NAME.")
    return web_address(given)


def web_address(remote: str) -> str | None:
    """Only its host and path: a user name, password or query may hold a token. None for a local path."""
    remote = remote.strip()
    parts = _URL.fullmatch(remote) or _SSH_SHORTHAND.fullmatch(remote)
    if not parts:
        return None
    path = re.split(r"[?#]", parts["path"])[0].rstrip("/").removesuffix(".git")
    if not (_HOST.fullmatch(parts["host"]) and _PATH.fullmatch(path)):
        return None
    if (scheme := parts.groupdict().get("scheme")) in ("http", "https"):
        return f"{scheme}://{parts['host']}{parts['port'] or ''}/{path}"
    return f"https://{parts['host']}/{path}"


def _remotes(folder: Path) -> list[str]:
    """A fork's `upstream` first, since entries are submitted there, and then `origin`."""
    command = ["git", "-C", str(folder), "config", "--local", "--get-regexp", r"^remote\..*\.url$"]
    try:
        listed = subprocess.run(
            command, capture_output=True, errors="replace", timeout=10, check=False
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    remotes = dict(line.partition(" ")[::2] for line in listed.splitlines())
    preferred = [remotes.pop(f"remote.{name}.url", "") for name in ("upstream", "origin")]
    return [*preferred, *remotes.values()]
