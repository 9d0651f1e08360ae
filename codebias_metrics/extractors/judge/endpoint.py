"""Where the judge is, and the credentials for it, which must never be shown."""

import base64
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import SplitResult, unquote, urlsplit

from codebias_common.errors import CodebiasError

KEY_VARIABLE = "CODEBIAS_JUDGE_API_KEY"
URL_ADVICE = "Set judge_url (or CODEBIAS_JUDGE_URL) to an address such as http://localhost:8000/v1."

# A shorter key, such as "x" or "EMPTY", is a placeholder that may also be ordinary text.
_SHORTEST_REAL_SECRET = 8
_HIDDEN = "[hidden]"


@dataclass(frozen=True)
class Endpoint:
    url: str
    """Free of credentials."""
    authorization: str | None = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    @classmethod
    def parse(cls, url: str | None, api_key: str | None) -> Self:
        if not url:
            raise CodebiasError(f"The judge has no address. {URL_ADVICE}")
        parts = _split(url.strip())
        key = (api_key or "").strip()
        if not (key.isascii() and key.isprintable()):
            raise CodebiasError(f"{KEY_VARIABLE} has characters that a key can't have. Copy the key again.")
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        login = base64.b64encode(f"{user}:{password}".encode()).decode() if user or password else ""
        return cls(
            url=parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(),
            authorization=f"Bearer {key}" if key else f"Basic {login}" if login else None,
            secrets=tuple(filter(None, (key, login, password or user))),
        )

    def hide_in_answer(self, text: str) -> str:
        for secret in self.secrets:
            if len(secret) >= _SHORTEST_REAL_SECRET:
                text = text.replace(secret, _HIDDEN)
        return text

    def hide_in_error(self, text: str) -> str:
        text = self.hide_in_answer(text)
        for secret in self.secrets:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _HIDDEN, text)
        return text


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        has_server = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if has_server and url.isprintable() and not re.search(r"[\s?#]", url) and "@" not in parts.path:
            return parts
    except ValueError:
        pass
    shown = re.sub(r"^(\w+://)?.*@", rf"\1{_HIDDEN}@", url, flags=re.DOTALL)
    shown = re.sub(r"([?#]).*", rf"\1{_HIDDEN}", shown, flags=re.DOTALL)
    raise CodebiasError(f"The judge's address {shown!r} is malformed. {URL_ADVICE}")
