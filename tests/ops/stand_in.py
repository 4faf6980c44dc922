"""A JSON service on loopback, in a thread."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class StandIn(ThreadingHTTPServer):
    """`answer(request, body)` gives a status and a JSON value. While it is `away`, it hangs up instead."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.away, self.refused = f"http://127.0.0.1:{self.server_port}", False, 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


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
