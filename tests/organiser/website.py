"""A site on loopback whose answers a test sets, with a stand-in for SearXNG's search API."""

import json
import ssl
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Semaphore, Thread
from urllib.parse import parse_qs, urlsplit

RESULTS_A_PAGE = 2


class Website:
    def __init__(self, certificate=None):
        self.answers, self.asked, self.hosts, self.results, self.searches = {}, [], set(), [], []
        self.holding, self.hung_up = Semaphore(0), Semaphore(0)  # count the answers that never come
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self._server.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def put(self, path, body=b"", status=200, **headers):
        """A body of None never comes. Returns the URL."""
        self.answers[path] = (status, {"content_type": "text/html"} | headers, body)
        return self.url + path

    def page(self, path, title, *links, text=""):
        anchors = "".join(f'<a href="{link}">more</a>' for link in links)
        return self.put(path, f"<title>{title}</title><p>{text or title}</p>{anchors}".encode())

    def search(self, query):
        self.searches.append(query)
        start = RESULTS_A_PAGE * (int(query["pageno"][0]) - 1)
        found = self.results[start : start + RESULTS_A_PAGE]
        results = [
            {"url": url, "title": "A result", "content": "", "engine": "stand-in", "score": 1.0} for url in found
        ]
        unused = {name: [] for name in ("answers", "corrections", "infoboxes", "suggestions", "unresponsive_engines")}
        reply = {"query": query["q"][0], "number_of_results": 0, "results": results, **unused}
        return 200, {"content_type": "application/json"}, json.dumps(reply).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, target = self.server.site, urlsplit(self.path)
        site.asked.append(target.path)
        site.hosts.add(self.headers["host"])
        if target.path == "/search" and "/search" not in site.answers:
            status, headers, body = site.search(parse_qs(target.query))
        else:
            status, headers, body = site.answers.get(target.path, (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if body is None:
            site.holding.release()
            with suppress(OSError):
                self.rfile.read()
            site.hung_up.release()
        else:
            self.wfile.write(body)

    def log_message(self, *_):
        pass
