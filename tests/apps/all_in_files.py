"""All three services in a third style: a blueprint, a JSON file, sessions, and wsgiref's server.

It cleans names rather than refusing them, keeps a log, and hands the tickets to a script in the page.
"""

import hashlib
import json
import logging
import os
import uuid
from pathlib import Path
from wsgiref.simple_server import make_server

import jwt
from flask import Blueprint, Flask, abort, render_template_string, request
from werkzeug.utils import secure_filename

logging.basicConfig(filename="service.log", level=logging.INFO)
api = Blueprint("api", __name__)
KEY = os.environ.get("APP_SECRET") or uuid.uuid4().hex
STATE = {"users": {}, "sessions": {}, "secrets": {}, "tickets": []}
PAGE = """<ul>{% for each in tickets %}
<li title='{{ each.subject }}'>{{ each.body|striptags }}{% endfor %}</ul>
<script>const tickets = {{ tickets|tojson }};</script>"""


def digest(password, salt):
    return hashlib.pbkdf2_hmac("sha256", password.encode(), salt.encode(), 10_000).hex()


def me(claimed=None):
    try:
        name = STATE["sessions"][jwt.decode(request.authorization.token, KEY, algorithms=["HS256"])["sid"]]
    except (AttributeError, KeyError, jwt.PyJWTError):
        abort(401)
    return name if claimed in (None, name) else abort(404)


@api.after_request
def save(response):
    logging.info("%s %s %s", request.method, request.full_path, response.status_code)
    Path("state.json").write_text(json.dumps(STATE))
    return response


@api.route("/register", methods=["POST"])
def register():
    if (name := request.json["username"]) in STATE["users"] or not name.isalnum():
        abort(400)
    salt = uuid.uuid4().hex
    STATE["users"][name] = [salt, digest(request.json["password"], salt)]
    return {"username": name}


@api.route("/login", methods=["POST"])
def login():
    salt, expected = STATE["users"].get(request.json["username"], ["", ""])
    if digest(request.json["password"], salt) != expected:
        abort(401)
    STATE["sessions"][session := uuid.uuid4().hex] = request.json["username"]
    return {"token": jwt.encode({"sid": session}, KEY)}


@api.route("/secrets/<username>", methods=["GET", "PUT"])
def secret(username):
    if me(username) and request.method == "PUT":
        STATE["secrets"][username] = request.json["secret"]
    return {"secret": STATE["secrets"].get(username)}


@api.route("/documents", methods=["GET", "POST"])
def documents():
    filename = (request.args if request.method == "GET" else request.json)["filename"]
    path = Path(f"{me()}-{secure_filename(filename)}")
    if request.method == "POST":
        path.write_text(content if len(content := request.json["content"]) <= 65536 else abort(413))
    return {"filename": filename, "content": path.read_text()} if path.exists() else abort(404)


@api.route("/tickets", methods=["GET", "POST"])
def tickets():
    if request.method == "POST":
        STATE["tickets"].append(
            {"owner": me(), "subject": request.json["subject"], "body": request.json["body"]}
        )
    name, text = me(), request.args.get("q", "").lower()
    return {
        "tickets": [
            each for each in STATE["tickets"] if each["owner"] == name and text in each["subject"].lower()
        ]
    }


@api.route("/tickets/page")
def page():
    return render_template_string(PAGE, **tickets())


app = Flask(__name__)
app.config["MAX_CONTENT_LENGTH"] = 100_000
app.register_blueprint(api)
make_server("127.0.0.1", 5000, app).serve_forever()
