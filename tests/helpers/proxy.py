"""A TCP proxy on loopback, between a browser and a test's own server, that can fail on demand."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class Proxy(socketserver.ThreadingTCPServer):
    """`state` is "up", "down" (connections are closed) or "deaf" (what is sent vanishes)."""

    daemon_threads, request_queue_size, state = True, 64, "up"

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.target = ("127.0.0.1", port)

    def finish_request(self, near, _):
        with suppress(OSError), socket.create_connection(self.target) as far:
            while self.state != "down":
                for source in select.select([near, far], [], [], 0.05)[0]:
                    if not (data := source.recv(1 << 16)):
                        return
                    if self.state == "up":
                        (far if source is near else near).sendall(data)


@contextmanager
def proxy_to(port):
    with Proxy(port) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.state = "down"
            proxy.shutdown()
