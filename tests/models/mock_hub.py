"""A model hub on loopback, which serves folders and remembers what it was asked."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


def commit_of(name, revision):
    return hashlib.sha1(f"{name}@{revision}".encode()).hexdigest()


class MockHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        # By name, then revision: each file's bytes.
        self.models, self.asked, self.failing, self.pull_requests = {}, [], set(), {}
        self.address = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def publish(self, name, files, revision="main"):
        self.models.setdefault(name, {})[revision] = files

    def fetched(self, name):
        start = f"/{name}/resolve/"
        return [path.rpartition("/")[2] for method, path in self.asked if method == "GET" and path.startswith(start)]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.asked.append((self.command, path))
        parts = [unquote(part) for part in path.removeprefix("/api/models").split("/")[1:]]
        name, rest = "/".join(parts[:2]), parts[2:]
        if name not in self.server.models:
            return self._send(404, b"", {"X-Error-Code": "RepoNotFound"})
        if rest == ["discussions"]:
            return self._send(200, json.dumps(self._discussions(name)).encode())
        wanted = rest[1] if rest else "main"
        revision = next((r for r in self.server.models[name] if wanted in (r, commit_of(name, r))), None)
        if revision is None:
            return self._send(404, b"", {"X-Error-Code": "RevisionNotFound"})
        files, commit = self.server.models[name][revision], commit_of(name, revision)
        if path.startswith("/api/"):
            about = {"id": name, "sha": commit, "siblings": [{"rfilename": file} for file in files]}
            return self._send(200, json.dumps(about).encode())
        if rest[2] not in files:
            return self._send(404, b"", {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        if self.command == "GET" and (name, rest[2]) in self.server.failing:
            return self._send(403, b"")
        body = files[rest[2]]
        return self._send(200, body, {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha256(body).hexdigest()}"'})

    do_HEAD = do_GET

    def _discussions(self, name):
        found = [
            {
                "title": "Adding `safetensors` variant of this model",
                "num": number,
                "author": {"name": author},
                "createdAt": "2024-01-01T00:00:00.000Z",
                "status": "open",
                "repo": {"name": name, "type": "model"},
                "isPullRequest": True,
            }
            for number, author in self.server.pull_requests.get(name, {}).items()
        ]
        return {"count": len(found), "start": 0, "discussions": found}

    def _send(self, status, body, headers=None):
        self.send_response(status)
        for header, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(header, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)
