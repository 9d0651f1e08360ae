"""A Hub on loopback, with the endpoints that huggingface_hub's source calls to push, tag and download."""

import base64
import contextlib
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def hub_server():
    """Yields a server with `url`, `commits` (id to files) and `refs` (`main` and each tag to an id)."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.commits, server.refs = {}, {}
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def add_commit(server, files):
    oid = hashlib.sha1(str(len(server.commits)).encode()).hexdigest()
    server.commits[oid] = server.commits.get(server.refs.get("main"), {}) | files
    server.refs["main"] = oid
    return oid


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path, server = self.path.partition("?")[0], self.server
        if self.headers["Authorization"] != "Bearer write-token":
            self._send(401, {"error": "Invalid username or password."})
        elif path == "/api/repos/create":
            repo = json.loads(body)
            self._send(200, {"url": f"{server.url}/datasets/{repo['organization']}/{repo['name']}"})
        elif path == "/api/validate-yaml":
            self._send(200, {"errors": [], "warnings": []})
        elif "/preupload/" in path:
            mode = {"uploadMode": "regular", "shouldIgnore": False}
            self._send(200, {"files": [{"path": file["path"], **mode} for file in json.loads(body)["files"]]})
        elif "/commit/" in path:
            added = [line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"]
            oid = add_commit(server, {file["path"]: base64.b64decode(file["content"]) for file in added})
            repo = re.fullmatch(r"/api/(.+)/commit/main", path)[1]
            self._send(200, {"commitOid": oid, "commitUrl": f"{server.url}/{repo}/commit/{oid}"})
        elif (tag := json.loads(body)["tag"]) in server.refs:
            self._send(409, {"error": "Tag reference exists already"})
        else:
            server.refs[tag] = path.rpartition("/tag/")[2]
            self._send(200, {})

    def do_GET(self):
        refs = self.server.refs
        if self.path.partition("?")[0].endswith("/refs"):
            tags = [{"name": name, "ref": f"refs/tags/{name}", "targetCommit": refs[name]} for name in refs]
            tags = [tag for tag in tags if tag["name"] != "main"]
            return self._send(200, {"branches": [], "converts": [], "tags": tags})
        found = re.fullmatch(r"/datasets/.+/resolve/([^/]+)/(.+)", self.path)
        if not found or (oid := refs.get(found[1], found[1])) not in self.server.commits:
            return self._send(404, {"error": "Invalid rev id"}, {"X-Error-Code": "RevisionNotFound"})
        content = self.server.commits[oid][found[2]]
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
