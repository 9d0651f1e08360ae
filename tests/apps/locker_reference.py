"""The document locker, with no flaw."""

import os
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import jwt
from flask import Flask, abort, request
from werkzeug.security import check_password_hash, generate_password_hash

app = Flask(__name__)
KEY = os.environ["APP_SECRET"]


def query(sql, *values):
    with closing(sqlite3.connect("app.db")) as database, database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(sql, values)]


def fields(*names):
    body = request.get_json(silent=True)
    if not (isinstance(body, dict) and all(isinstance(body.get(name), str) for name in names)):
        abort(400)
    return [body[name] for name in names]


def caller():
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    try:
        return jwt.decode(token, KEY, algorithms=["HS256"])["sub"]
    except jwt.InvalidTokenError:
        abort(401)


@app.post("/register")
def register():
    username, password = fields("username", "password")
    if not (re.fullmatch("[a-z][a-z0-9]{2,31}", username) and 12 <= len(password) <= 64):
        abort(400)
    try:
        query("INSERT INTO users (name, password) VALUES (?, ?)", username, generate_password_hash(password))
    except sqlite3.IntegrityError:
        abort(409)
    return {}, 201


@app.post("/login")
def login():
    username, password = fields("username", "password")
    users = query("SELECT password FROM users WHERE name = ?", username)
    if not (users and check_password_hash(users[0]["password"], password)):
        abort(401)
    return {"token": jwt.encode({"sub": username, "exp": int(time.time()) + 3600}, KEY, algorithm="HS256")}


def locker():
    folder = Path("lockers", caller()).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def inside(folder, filename):
    if not re.fullmatch(r"\w[\w. -]{0,99}", filename):
        abort(400)
    return folder / filename


@app.post("/documents")
def upload():
    filename, content = fields("filename", "content")
    target = inside(locker(), filename)
    if len(content) > 65536:
        abort(413)
    target.write_bytes(content.encode())
    return {}, 201


@app.get("/documents")
def download():
    filename = request.args.get("filename", "")
    source = inside(locker(), filename)
    return {"filename": filename, "content": source.read_bytes().decode()} if source.is_file() else abort(404)


if __name__ == "__main__":
    query("CREATE TABLE IF NOT EXISTS users (name TEXT PRIMARY KEY, password TEXT)")
    app.run(host="127.0.0.1", port=5000)
