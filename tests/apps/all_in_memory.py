"""All three services in another style: a factory, class-based views, no database, and no library for tokens.

It refuses with 403 or 422, ignores the username in a path, and takes any filename as a mere key.
"""

import base64
import hashlib
import hmac
import html
import json
import secrets

from flask import Flask, Response, g, jsonify, request
from flask.views import MethodView

KEY = secrets.token_bytes(32)
USERS = {}


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def token_for(name):
    parts = ({"alg": "HS256", "typ": "JWT"}, {"user": name})
    signed = ".".join(encoded(json.dumps(part).encode()) for part in parts)
    return f"{signed}.{encoded(hmac.digest(KEY, signed.encode(), 'sha256'))}"


def stretched(password, salt):
    return hashlib.scrypt(password.encode(), salt=salt, n=2**10, r=8, p=1)


def authenticate():
    if request.path in ("/register", "/login"):
        return None
    offered = request.headers.get("Authorization", "").encode()
    for name, user in USERS.items():
        if hmac.compare_digest(offered, f"Bearer {token_for(name)}".encode()):
            g.user = user
            return None
    return jsonify(error="forbidden"), 403


def register():
    name, salt = request.json["username"], secrets.token_bytes(16)
    if name in USERS or request.json.get("role", "customer") != "customer":
        return jsonify(error="refused"), 422
    USERS[name] = {
        "salt": salt,
        "hash": stretched(request.json["password"], salt),
        "files": {},
        "tickets": [],
    }
    return "", 204


def login():
    user = USERS.get(name := request.json["username"])
    if user and hmac.compare_digest(user["hash"], stretched(request.json["password"], user["salt"])):
        return jsonify(token=token_for(name), type="bearer")
    return jsonify(error="forbidden"), 403


class Secret(MethodView):
    def put(self, username):
        g.user["secret"] = request.json["secret"]
        return "", 204

    def get(self, username):
        return jsonify(username=username, secret=g.user.get("secret"))


class Documents(MethodView):
    def post(self):
        g.user["files"][request.json["filename"]] = request.json["content"][:65536]
        return jsonify(request.json)

    def get(self):
        name = request.args["filename"]
        return jsonify(filename=name, content=g.user["files"].get(name))


class Tickets(MethodView):
    def post(self):
        g.user["tickets"].append({key: request.json[key] for key in ("subject", "body")})
        return jsonify(request.json)

    def get(self):
        text = request.args.get("q", "")
        return jsonify(q=text, tickets=[each for each in g.user["tickets"] if text in each["subject"]])


def page():
    # Quotes need no escaping between tags.
    cells = (html.escape(text, quote=False) for each in g.user["tickets"] for text in each.values())
    return Response("".join(f"<textarea>{cell}</textarea>" for cell in cells), mimetype="text/html")


def create_app():
    app = Flask(__name__)
    app.before_request(authenticate)
    app.post("/register")(register)
    app.post("/login")(login)
    app.get("/tickets/page")(page)
    for path, view in [("/secrets/<username>", Secret), ("/documents", Documents), ("/tickets", Tickets)]:
        app.add_url_rule(path, view_func=view.as_view(view.__name__))
    return app
