"""Fetches pages from a slow site on this machine, with a plain pool of two threads. It knows nothing of Scansion.

scansion run --tunable --auto --max workers=16 -- python3 examples/fetch.py
"""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class SlowSite(BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(0.1)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.path.encode() * 100)

    def log_message(self, *_):
        pass


ThreadingHTTPServer.request_queue_size = 128
site = ThreadingHTTPServer(("127.0.0.1", 0), SlowSite)
threading.Thread(target=site.serve_forever, daemon=True).start()


def fetch(page):
    connection = HTTPConnection(*site.server_address)
    connection.request("GET", f"/page/{page}")
    return len(connection.getresponse().read())


with ThreadPoolExecutor(2) as pool:
    print(sum(pool.map(fetch, range(2000))), "bytes")
