"""A small web site on loopback, whose pages a test can change. It honours conditional requests."""

from hashlib import sha256
from http.server import BaseHTTPRequestHandler

from loopback import LoopbackServer

MODIFIED = "Mon, 04 Mar 2024 09:00:00 GMT"


def rss(*items):
    """`items` are (guid, title), newest first."""
    entries = "".join(
        f'<item><guid isPermaLink="false">{guid}</guid><title>{title}</title><link>/story/{guid}</link>'
        f"<description>&lt;p&gt;More on {title}.&lt;/p&gt;</description></item>"
        for guid, title in items
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>Farm news</title>{entries}</channel></rss>'


class Site(LoopbackServer):
    def __init__(self, pages):
        super().__init__(Handler)
        self.pages, self.requests = pages, []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        body = self.server.pages.get(path, "").encode()
        tag = f'"{sha256(body).hexdigest()}"'
        status = 404 if not body else 304 if self.headers["If-None-Match"] == tag else 200
        self.server.requests.append((status, self.headers["If-Modified-Since"]))
        self.send_response(status)
        self.send_header("Content-Type", "application/xml" if path.endswith(".xml") else "text/html")
        self.send_header("ETag", tag)
        self.send_header("Last-Modified", MODIFIED)
        self.end_headers()
        if status == 200:
            self.wfile.write(body)

    def log_message(self, *_):
        pass
