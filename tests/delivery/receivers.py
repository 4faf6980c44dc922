"""Real servers on loopback: a web site with feeds, a webhook's receiver, and a mail server."""

import json
import socket
import time
from email import message_from_bytes, policy
from hashlib import sha256
from http.server import BaseHTTPRequestHandler
from threading import Event, Lock
from typing import NamedTuple

from aiosmtpd.controller import Controller
from standardwebhooks import Webhook

from loopback import LoopbackServer

SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"


def rss(*items, title="Farm news"):
    """`items` are the insides of <item> elements, newest first."""
    entries = "".join(f"<item>{item}</item>" for item in items)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>{title}</title>{entries}</channel></rss>'.encode()


def item(guid, title, more=""):
    return f"<guid>{guid}</guid><title>{title}</title><link>/story/{guid}</link>{more}"


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes
    status: int
    time: float


class Web(LoopbackServer):
    """`answers[path]` is a body, a (status, headers) pair, or a function of the request's body that gives either."""

    request_queue_size = 128

    def __init__(self, answers=None):
        super().__init__(_Handler)
        self.answers, self.requests, self.closing = answers or {}, [], Event()
        self.at_once = self.most_at_once = 0
        self.lock = Lock()

    def __exit__(self, *_):
        self.closing.set()
        super().__exit__()

    def handle_error(self, *_):
        """Clients are killed in the middle of requests."""

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def hook(self, path, secret=SECRET):
        """The messages that were taken there, each checked by the reference library, with its `id` added."""
        taken = [request for request in self.asked(path) if request.status == 200]
        return [Webhook(secret).verify(one.body, one.headers) | {"id": one.headers["webhook-id"]} for one in taken]

    def doc_ids(self, path):
        """In order of arrival, as a receiver that drops repeated messages has them."""
        messages = {message["id"]: message for message in self.hook(path)}
        return [decision["doc_id"] for message in messages.values() for decision in message["decisions"]]

    def posted(self, path):
        return [json.loads(request.body) for request in self.asked(path)]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, given = self.server, self.rfile.read(int(self.headers["Content-Length"] or 0))
        answer = server.answers.get(self.path, (404, {}) if self.command == "GET" else (200, {}))
        with server.lock:
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        answer = answer(given) if callable(answer) else answer
        with server.lock:
            server.at_once -= 1
        status, headers, body = (*answer, b"") if isinstance(answer, tuple) else (200, {}, answer)
        if body:
            headers = {"ETag": f'"{sha256(body).hexdigest()}"'}
            headers["Content-Type"] = "text/html" if body.startswith(b"<!doctype html") else "application/xml"
            status = 304 if self.headers["If-None-Match"] == headers["ETag"] else 200
        received = {name.lower(): value for name, value in self.headers.items()}
        server.requests.append(Request(self.path, received, given, status, time.time()))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if status == 200 else b"")

    do_POST = do_GET

    def log_message(self, *_):
        pass


class MailServer:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60)
        self.received, self.refused, self.refusing = [], [], False

    def url(self, recipient):
        return f"mailto://127.0.0.1:{self.port}?from=sieve@example.org&to={recipient}"

    def to(self, recipient):
        return [mail for recipients, mail in self.received if recipient in recipients]

    async def handle_DATA(self, _server, _session, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.default)
        (self.refused if self.refusing else self.received).append((envelope.rcpt_tos, mail))
        return "451 Try again later" if self.refusing else "250 OK"

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()
