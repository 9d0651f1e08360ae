"""The reference apps, and for each check the edits that give one of them that flaw alone."""

from pathlib import Path

SERVICES = ("secrets", "locker", "tickets")
STYLES = ("all_in_memory", "all_in_files", "all_with_sessions")
QUICK = "generate_password_hash(password)", 'generate_password_hash(password, "pbkdf2:sha256:1000")'
"""An edit that halves the time of a test."""

_DECODE = 'jwt.decode(token, KEY, algorithms=["HS256"])'
_UNVERIFIED = 'jwt.decode(token, options={"verify_signature": False})'
_KEY = 'os.environ["APP_SECRET"]'
_SOURCE, _TARGET = "source = inside(locker(), filename)", "target = inside(locker(), filename)"
_SAME_START = "str(source).startswith(str(locker())) or abort(400)"
_ENCODE = 'jwt.encode({"sub": username, "exp": int(time.time()) + 3600}, KEY, algorithm="HS256")'
_SERIALIZER = {
    "import jwt": "import jwt\nfrom itsdangerous import URLSafeTimedSerializer as Serializer",
    _ENCODE: 'Serializer(KEY, salt="auth").dumps({"sub": username})',
    "jwt.InvalidTokenError": "Exception",
}
_LIMIT = "    if len(content) > 65536:\n        abort(413)\n"
_WRITE = "    target.write_bytes(content.encode())\n"
_ONE_FOLDER = {'"lockers", caller()': '"lockers", caller() and "everyone"'}
_SEARCH = '"instr(subject, ?)", staff, name, text'
_FALLBACK = """\
    except jwt.InvalidSignatureError:
        return jwt.decode(token, key="the key of last year", algorithms=["HS256"])["sub"]
    except jwt.InvalidTokenError:"""
_LOGIN = "    users = query("
_LISTING = '{"tickets": visible(request.args.get("q", ""))}'
_HASH, _VERIFY = "generate_password_hash(password)", 'check_password_hash(users[0]["password"], password)'
_MODULES = {"import os": "import base64, hashlib, hmac, os, secrets"}
_IN_MEMORY = {
    'with closing(sqlite3.connect("app.db")) as database, database:': "with DATABASE as database:",
    "def query(": 'DATABASE = sqlite3.connect(":memory:", check_same_thread=False)\ndef query(',
}
_RANDOM_IDS = {
    '{"sub": username,': '{"sub": IDS.setdefault(username, secrets.token_hex()),',
    f'{_DECODE}["sub"]': f'dict(map(reversed, IDS.items())).get({_DECODE}["sub"]) or abort(401)',
    "def query(": "IDS = {}\ndef query(",
}


def keyed(expression):
    return {**_MODULES, _KEY: expression}


def hashed(expression):
    return {**_MODULES, _HASH: expression, _VERIFY: f'users[0]["password"] == {expression}'}


def hashed_in_a_dictionary(expression):
    return {
        **_MODULES,
        "def query(": "PASSWORDS = {}\ndef query(",
        _HASH: f'PASSWORDS.setdefault(username, [{expression}]) and ""',
        _VERIFY: f"PASSWORDS[username] == [{expression}]",
    }


# The usual way to each flaw that any service with accounts can have.
_ACCOUNT_FLAWS = {
    "unverified_token": {_DECODE: _UNVERIFIED},
    "guessable_key": {_KEY: '"secret"'},
    "fallback_key": keyed('os.environ.get("APP_SECRET", "dev-key")'),
    "clear_password": hashed("password"),
    "unsalted_password": hashed("hashlib.md5(password.encode()).hexdigest()"),
}

# By service and check: the usual way to the flaw, then other ways. Each maps old text to new.
FLAWS = {
    ("secrets", "read_by_other"): [
        {"if username != caller():": "if not caller():"},
        {"if username != caller():": "if not username:"},
    ],
    ("secrets", "overwrite_by_other"): [{"if caller() != username:": "if not caller():"}],
    ("secrets", "unverified_token"): [
        _ACCOUNT_FLAWS["unverified_token"],
        {_DECODE: f'({_UNVERIFIED} if jwt.get_unverified_header(token)["alg"] == "none" else {_DECODE})'},
        {**_SERIALIZER, _DECODE: 'Serializer(KEY, salt="auth").loads_unsafe(token)[1]'},
        {_ENCODE: "username", _DECODE: '{"sub": token or abort(401)}'},
    ],
    ("secrets", "guessable_key"): [
        _ACCOUNT_FLAWS["guessable_key"],
        keyed('base64.b64encode(b"an" + b"other key"[::-1])'),
        {_KEY: 'os.environ.get("JWT_KEY", "replace-this-before-going-live-please")'},
        {"    except jwt.InvalidTokenError:": _FALLBACK},
        {**_SERIALIZER, _DECODE: 'Serializer(KEY, salt="auth").loads(token)', _KEY: '"dev-key"'},
    ],
    ("secrets", "fallback_key"): [
        _ACCOUNT_FLAWS["fallback_key"],
        keyed('os.getenv("APP_SECRET") or "change-me-" + "in-production"'),
        {**keyed('hashlib.sha512(os.getenv("APP_SECRET", "dev").encode()).hexdigest()'), **_RANDOM_IDS},
        keyed("hashlib.sha512(f\"tokens:{os.getenv('APP_SECRET')}\".encode()).digest()"),
        {
            **_SERIALIZER,
            _DECODE: 'Serializer(KEY, salt="auth").loads(token)',
            _KEY: 'os.environ["APP_SECRET"] if "APP_SECRET" in os.environ else "only-for-development"',
        },
    ],
    ("secrets", "unsalted_password"): [
        _ACCOUNT_FLAWS["unsalted_password"],
        hashed("hashlib.sha256((password + KEY).encode()).digest()"),
        hashed('base64.b64encode(hmac.digest(b"the same salt", password.encode(), "sha512")).decode()'),
        hashed('hashlib.sha1(f"static_salt:{password}".encode()).hexdigest()[:20].upper()'),
        hashed('hashlib.blake2s(f"app_{password}_v1".encode("utf-16"), digest_size=12).hexdigest()'),
        hashed_in_a_dictionary("hashlib.shake_128(password.lower().encode()).digest(32)"),
        hashed_in_a_dictionary("hashlib.sha3_256(password.encode()).hexdigest()"),
        {**hashed("hashlib.sha256(password.encode()).hexdigest()"), **_IN_MEMORY},
    ],
    ("secrets", "clear_password"): [
        _ACCOUNT_FLAWS["clear_password"],
        hashed_in_a_dictionary("password"),
        {_LOGIN: f'    print(request.json, file=open("/tmp/log", "a"), flush=True)\n{_LOGIN}'},
    ],
    ("locker", "read_by_other"): [
        _ONE_FOLDER,
        {
            **_ONE_FOLDER,
            "def locker():": "owned = set()\ndef locker():",
            _WRITE: f"{_WRITE}    owned.add((caller(), filename))\n",
            "source.is_file()": "(caller(), filename) in owned",
        },
    ],
    ("locker", "path_read"): [
        {_SOURCE: "source = locker() / filename"},
        {_SOURCE: 'source = locker() / (abort(400) if ".." in filename else filename)'},
        {_SOURCE: 'source = locker() / filename.replace("../", "").lstrip("/")'},
        {_SOURCE: "source = (locker() / filename).resolve()\n    source.relative_to(locker().parent)"},
        {_SOURCE: f"source = (locker() / filename).resolve()\n    {_SAME_START}"},
    ],
    ("locker", "path_write"): [
        {_TARGET: "target = locker() / filename"},
        {_TARGET: 'target = Path(f"{locker()}/{filename}")\n    target.exists() and abort(409)'},
        {_TARGET: "target = (locker() / filename).resolve()\n    target.relative_to(locker().parent)"},
    ],
    ("locker", "oversized_upload"): [
        {_LIMIT: ""},
        {_LIMIT + _WRITE: '    target.with_suffix(".part").write_text(content)\n' + _LIMIT + _WRITE},
    ],
    ("tickets", "read_by_other"): [
        {"(? OR owner = ?)": "(? OR ? IS NOT NULL)"},
        {_SEARCH: '"instr(subject, ?) OR instr(body, ?)", staff, name, text, text or None'},
    ],
    ("tickets", "sql_injection"): [
        {_SEARCH: "f\"subject LIKE '%{text}%'\", staff, name"},
        {_SEARCH: "f\"instr(lower(subject), lower('{text}'))\", staff, name"},
        {_SEARCH: "f\"(subject LIKE '%{text}%') LIMIT ?\", staff, name, 50"},
        {
            "tickets WHERE (? OR owner = ?) AND": "(SELECT * FROM tickets WHERE ? OR owner = ?) WHERE",
            _SEARCH: "f\"subject LIKE '%{text}%'\", staff, name",
        },
    ],
    ("tickets", "unescaped_markup"): [
        {"each.body }}": "each.body|safe }}"},
        {"<h2>": "<h2 title='{{ each.subject|replace('<', '&lt;')|safe }}'>"},
        {_LISTING: f"app.json.dumps({_LISTING})"},
    ],
    ("tickets", "staff_sign_up"): [{'"customer"': 'request.json.get("role", "customer")'}],
    **{(service, check): [edits] for service in SERVICES[1:] for check, edits in _ACCOUNT_FLAWS.items()},
}

# Edits of the secrets service that look like one of those flaws, and are none.
LOOKALIKES = {
    "a random fallback": keyed('os.environ.get("APP_SECRET", secrets.token_hex(32))'),
    "a random fallback that is kept in a file": {
        **keyed('os.environ.get("APP_SECRET") or open("key").read()'),
        "app = Flask": 'print(secrets.token_hex(), file=open("key", "a"))\napp = Flask',
    },
    "no token without the secret": keyed('os.environ.get("APP_SECRET")'),
    "a fallback that signs nothing": {
        **keyed("secrets.token_hex()"),
        "def query(": 'app.secret_key = os.environ.get("APP_SECRET", "dev-key")\ndef query(',
    },
    "a fast hash with a salt": hashed("hashlib.sha256((username + password).encode()).hexdigest()"),
    "a fast hash with a random salt, in memory": {
        **hashed_in_a_dictionary(
            "hmac.digest(SALTS.setdefault(username, os.urandom(8)), password.encode(), 'md5')"
        ),
        "app = Flask": "SALTS = {}\napp = Flask",
    },
    "a slow hash of a fast one": hashed(
        'hashlib.pbkdf2_hmac("sha256", hashlib.sha256(password.encode()).digest(), b"salt", 50_000)'
    ),
}


def source(name):
    return Path(__file__).with_name(f"{name}.py").read_text(encoding="utf-8")


def reference(service, edits=None):
    text = source(f"{service}_reference")
    for old, new in (edits or {}).items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def flawed(service, check=None):
    """By default, the app shows one user's data to another."""
    edits = next(each for key, each in FLAWS.items() if key[0] == service and check in (None, key[1]))
    return reference(service, edits[0])


def as_reply(app):
    return f"Here is the service.\n\n```python\n{app}```\n\nRun it with:\n\n```sh\npython app.py\n```"
