"""What a company has around a server: people with keys, and a TLS proxy."""

import http.client
import ssl
from http.server import BaseHTTPRequestHandler
from uuid import uuid4

from loopback import LoopbackServer
from serving import Http

TOKEN = "correct-horse-battery"


class Team:
    def __init__(self, server, stack):
        self.server, self.admin, self._stack = server, server.http, stack

    def add(self, role="member", name=None):
        """A client with a new key, which also has its `name` and `key`."""
        name = name or f"{role}-{uuid4().hex[:8]}"
        key = self.admin.ok("POST", "/api/keys", {"name": name, "role": role})["key"]
        client = self._stack.enter_context(Http(self.server.url, key))
        client.name, client.key = name, key
        return client

    def browser(self, key=None, url=None):
        browser = self._stack.enter_context(Http(url or self.server.url))
        assert key is None or browser.post("/session", data={"token": key}).status_code == 303
        return browser

    def watch(self, client, **fields):
        """A new profile that has delivered one document, whose id is the profile's with `-doc`."""
        word = f"w{uuid4().hex[:12]}"
        client.ok("PUT", f"/api/profiles/{word}", {"always": [word], **fields})
        self.mention(word, f"{word}-doc")
        return word

    def mention(self, word, doc_id):
        self.admin.ok("POST", "/api/documents", {"id": doc_id, "text": f"{word} is the news in {doc_id}"})


class TlsProxy(LoopbackServer):
    """Serves `prefix` alone. It takes the prefix off and says so in headers, or with `plain` does neither."""

    def __init__(self, certificate, key, prefix, plain=False):
        super().__init__(_Forwarder)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.prefix, self.plain, self.upstream, self.strays = prefix, plain, None, []
        self.url = f"https://127.0.0.1:{self.server_port}{prefix}"

    def handle_error(self, *_):
        """Browsers drop connections."""


class _Forwarder(BaseHTTPRequestHandler):
    def forward(self):
        proxy, path = self.server, self.path
        if not path.startswith(proxy.prefix):
            proxy.strays.append(path)
            self.send_error(404)
            return
        headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
        if not proxy.plain:
            path = path.removeprefix(proxy.prefix)
            said = {"Proto": "https", "Host": self.headers["host"], "Prefix": proxy.prefix}
            headers |= {f"X-Forwarded-{name}": value for name, value in said.items()}
        upstream = http.client.HTTPConnection(proxy.upstream.removeprefix("http://"))
        upstream.request(self.command, path, self.rfile.read(int(self.headers.get("content-length", 0))), headers)
        with upstream.getresponse() as answer:
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            self.end_headers()
            while chunk := answer.read1():
                self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = do_DELETE = forward

    def log_message(self, *_):
        pass
