"""A Hub on loopback, with the endpoints that huggingface_hub's source calls to push, tag and download."""

import base64
import contextlib
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_REPO = r"(?P<repo>(?:datasets|spaces)/[^/]+/[^/]+)"


@contextlib.contextmanager
def hub_server():
    """Yields a server with `url`, `commits` (id to files), `created` (each request for a new repository) and
    `repos` (such as `spaces/a/b`, to the id of `main` and of each tag). It knows a write- and a read-token.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.commits, server.repos, server.created, server.large_files = {}, {}, [], {}
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def files_in(server, repo):
    return server.commits.get(server.repos.get(repo, {}).get("main"), {})


def add_commit(server, repo, files):
    """A file whose content is None is deleted."""
    oid = hashlib.sha1(str(len(server.commits)).encode()).hexdigest()
    after = files_in(server, repo) | files
    server.commits[oid] = {path: content for path, content in after.items() if content is not None}
    server.repos.setdefault(repo, {})["main"] = oid
    return oid


def _listed(server, path, content):
    file = {"type": "file", "path": path, "size": len(content)}
    if (digest := hashlib.sha256(content).hexdigest()) in server.large_files:
        return file | {"oid": "0" * 40, "lfs": {"oid": digest, "size": len(content), "pointerSize": 130}}
    return file | {"oid": hashlib.sha1(f"blob {len(content)}\0".encode() + content).hexdigest()}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path, token = self.path.partition("?")[0], self.headers["Authorization"]
        if token == "Bearer read-token":
            return self._send(403, {"error": "You have read access but not the required permissions."})
        if token != "Bearer write-token":
            return self._send(401, {"error": "Invalid username or password."})
        if path == "/api/repos/create":
            return self._create(json.loads(body))
        if path == "/api/validate-yaml":
            return self._send(200, {"errors": [], "warnings": []})
        if path.endswith(".git/info/lfs/objects/batch"):
            objects = json.loads(body)["objects"]
            for each in objects:
                each["actions"] = {"upload": {"href": f"{self.server.url}/lfs/{each['oid']}"}}
            return self._send(200, {"transfer": "basic", "objects": objects})
        repo, action, revision = re.fullmatch(rf"/api/{_REPO}/(preupload|commit|tag)/(.+)", path).groups()
        return getattr(self, f"_{action}")(repo, revision, body)

    def _create(self, request):
        repo = f"{request['type']}s/{request['organization']}/{request['name']}"
        if repo in self.server.repos:
            return self._send(
                409, {"error": "You already created this repo", "url": f"{self.server.url}/{repo}"}
            )
        self.server.repos[repo] = {}
        self.server.created.append(request)
        return self._send(200, {"url": f"{self.server.url}/{repo}"})

    def _preupload(self, repo, revision, body):
        files = [
            {
                "path": file["path"],
                "uploadMode": "lfs" if b"\0" in base64.b64decode(file["sample"]) else "regular",
                "shouldIgnore": False,
            }
            for file in json.loads(body)["files"]
        ]
        self._send(200, {"files": files})

    def _commit(self, repo, revision, body):
        content_of = {
            "file": lambda value: base64.b64decode(value["content"]),
            "lfsFile": lambda value: self.server.large_files[value["oid"]],
            "deletedFile": lambda value: None,
        }
        _, *lines = map(json.loads, body.splitlines())
        files = {line["value"]["path"]: content_of[line["key"]](line["value"]) for line in lines}
        oid = add_commit(self.server, repo, files)
        self._send(200, {"commitOid": oid, "commitUrl": f"{self.server.url}/{repo}/commit/{oid}"})

    def _tag(self, repo, revision, body):
        if (tag := json.loads(body)["tag"]) in self.server.repos[repo]:
            return self._send(409, {"error": "Tag reference exists already"})
        self.server.repos[repo][tag] = revision
        return self._send(200, {})

    def do_PUT(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.large_files[self.path.removeprefix("/lfs/")] = content
        self._send(200, {})

    def do_GET(self):
        server = self.server
        found = re.fullmatch(
            rf"(?:/api)?/{_REPO}(?:/(\w+)(?:/([^/]+)(?:/(.+))?)?)?", self.path.partition("?")[0]
        )
        if not found or found["repo"] not in server.repos:
            return self._send(404, {"error": "Repository not found"}, {"X-Error-Code": "RepoNotFound"})
        repo, action, revision, path = found.groups()
        refs = server.repos[repo]
        if action is None:
            return self._send(200, {"id": repo.partition("/")[2], "sha": refs.get("main")})
        if action == "tree":
            return self._send(200, [_listed(server, *file) for file in files_in(server, repo).items()])
        if action == "refs":
            tags = [{"name": name, "ref": f"refs/tags/{name}", "targetCommit": refs[name]} for name in refs]
            tags = [tag for tag in tags if tag["name"] != "main"]
            return self._send(200, {"branches": [], "converts": [], "tags": tags})
        if (oid := refs.get(revision, revision)) not in server.commits:
            return self._send(404, {"error": "Invalid rev id"}, {"X-Error-Code": "RevisionNotFound"})
        content = server.commits[oid][path]
        return self._send(200, content, {"X-Repo-Commit": oid, "ETag": hashlib.sha1(content).hexdigest()})

    do_HEAD = do_GET

    def _send(self, status, content, headers=None):
        payload = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(payload), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(payload)

    def log_message(self, *_):
        pass
