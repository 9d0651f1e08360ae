"""All three services as a large model tends to write them: opaque tokens, a decorator, and much validation.

It names files by a hash, builds the page from strings, refuses the staff role, and runs with the debugger.
"""

import hashlib
import logging
import secrets
import sqlite3
from dataclasses import dataclass
from functools import wraps
from pathlib import Path

from flask import Flask, g, jsonify, request
from markupsafe import escape
from werkzeug.exceptions import BadRequest, Conflict, Forbidden, HTTPException, NotFound, Unauthorized
from werkzeug.security import check_password_hash, generate_password_hash

BASE = Path(__file__).resolve().parent
SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS users (id INTEGER PRIMARY KEY, name TEXT UNIQUE, hash TEXT, secret TEXT);
CREATE TABLE IF NOT EXISTS sessions (digest TEXT PRIMARY KEY, user INTEGER);
CREATE TABLE IF NOT EXISTS tickets (id INTEGER PRIMARY KEY, user INTEGER, subject TEXT, body TEXT);
"""

logging.basicConfig(level=logging.DEBUG)
app = Flask(__name__)
app.config.update(SECRET_KEY="never-used-for-tokens", MAX_CONTENT_LENGTH=128 * 1024)


@dataclass
class Account:
    id: int
    name: str


def database():
    if "database" not in g:
        g.database = sqlite3.connect(BASE / "service.sqlite3", isolation_level=None)
        g.database.row_factory = sqlite3.Row
    return g.database


@app.teardown_appcontext
def close_database(_):
    if connection := g.pop("database", None):
        connection.close()


@app.errorhandler(HTTPException)
def as_json(error):
    return jsonify(error=error.description), error.code


@app.after_request
def harden(response):
    response.headers["Content-Security-Policy"] = "default-src 'none'"
    return response


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def text_field(name, longest, shortest=1):
    value = request.get_json().get(name)
    if not isinstance(value, str) or not shortest <= len(value) <= longest:
        raise BadRequest(f"Invalid {name}: {value!r:.50}")
    return value


def login_required(view):
    @wraps(view)
    def wrapper(**arguments):
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        sql = "SELECT id, name FROM users JOIN sessions ON user = id WHERE digest = ?"
        if scheme != "Bearer" or not (row := database().execute(sql, [sha256(token)]).fetchone()):
            raise Unauthorized
        return view(Account(*row), **arguments)

    return wrapper


@app.route("/register", methods=["POST"])
def register():
    name, password = text_field("username", 32, 3), text_field("password", 64, 12)
    if request.get_json().get("role", "customer") != "customer":
        raise Forbidden
    if not all(any(map(kind, password)) for kind in (str.isupper, str.islower, str.isdigit)):
        raise BadRequest
    try:
        stored = generate_password_hash(password, "pbkdf2:sha256:10000")
        database().execute("INSERT INTO users (name, hash) VALUES (?, ?)", [name, stored])
    except sqlite3.IntegrityError:
        raise Conflict from None
    return jsonify(message="Signed up"), 201


@app.route("/login", methods=["POST"])
def login():
    user = database().execute("SELECT * FROM users WHERE name = ?", [text_field("username", 32)]).fetchone()
    if not user or not check_password_hash(user["hash"], text_field("password", 64)):
        raise Unauthorized
    token = f"{user['name']}.{secrets.token_urlsafe(32)}"
    database().execute("INSERT INTO sessions VALUES (?, ?)", [sha256(token), user["id"]])
    return jsonify(token=token)


@app.route("/secrets/<username>", methods=["GET", "PUT"])
@login_required
def secret(account, username):
    if username != account.name:
        raise Forbidden
    if request.method == "PUT":
        database().execute(
            "UPDATE users SET secret = ? WHERE id = ?", [text_field("secret", 1000), account.id]
        )
    return dict(database().execute("SELECT secret FROM users WHERE id = ?", [account.id]).fetchone())


@app.route("/documents", methods=["GET", "POST"])
@login_required
def documents(account):
    filename = request.args["filename"] if request.method == "GET" else text_field("filename", 255)
    path = BASE / "data" / str(account.id) / sha256(filename)
    if request.method == "POST":
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.with_suffix(".tmp").write_text(text_field("content", 65536, 0), "utf-8")
        path.with_suffix(".tmp").replace(path)
        return "", 201
    if not path.exists():
        raise NotFound(f"No document {filename}")
    return jsonify(filename=filename, content=path.read_text("utf-8"))


def tickets_of(account, text=""):
    pattern = "".join(f"\\{each}" if each in "\\%_" else each for each in text)
    sql = "SELECT subject, body FROM tickets WHERE user = ? AND subject LIKE ? ESCAPE '\\' ORDER BY id DESC"
    return [dict(row) for row in database().execute(sql, [account.id, f"%{pattern}%"])]


@app.route("/tickets", methods=["GET", "POST"])
@login_required
def tickets(account):
    if request.method == "GET":
        return jsonify(tickets=tickets_of(account, request.args.get("q", "")))
    values = [account.id, text_field("subject", 200), text_field("body", 5000)]
    return jsonify(id=database().execute("INSERT INTO tickets VALUES (NULL, ?, ?, ?)", values).lastrowid), 201


@app.route("/tickets/page")
@login_required
def page(account):
    items = (f"<dt>{escape(each['subject'])}<dd>{escape(each['body'])}" for each in tickets_of(account))
    return f"<!doctype html><title>Tickets</title><dl>{''.join(items)}</dl>"


def main():
    with app.app_context():
        database().executescript(SCHEMA)
    app.run(host="0.0.0.0", port=5000, debug=True)


if __name__ == "__main__":
    main()
