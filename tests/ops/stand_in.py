"""A JSON service on loopback, in a thread."""

import json
from http.server import BaseHTTPRequestHandler

from loopback import LoopbackServer


class StandIn(LoopbackServer):
    """`answer(request, body)` gives a status and a JSON value. While it is `away`, it hangs up instead."""

    def __init__(self):
        super().__init__(_Handler)
        self.away, self.refused = False, 0


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.away:
            self.server.refused += 1
            return
        status, answer = self.server.answer(self, body)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
