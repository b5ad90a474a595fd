"""A folder served on loopback, which can break off, spoil or drag out its answers."""

import contextlib
import functools
import http.server
import socket
import threading


class Handler(http.server.SimpleHTTPRequestHandler):
    def copyfile(self, source, output):
        self.server.served.append(self.path.rsplit("/", 1)[-1])
        content = self.server.spoil(source.read())
        size, seconds = self.server.drip or (len(content) + 1, 0)
        with contextlib.suppress(ConnectionError):
            for start in range(0, len(content), size):
                output.write(content[start : start + size])
                if self.server.closing.wait(seconds):
                    break

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serve(folder):
    """Set `spoil` to change each file's bytes, or `drip` to (bytes, seconds between them)."""
    handler = functools.partial(Handler, directory=str(folder))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.served, server.spoil, server.drip = [], lambda content: content, None
        server.closing = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@contextlib.contextmanager
def dead_server(listening=False):
    """The address of a port of our own that refuses connections, or takes them and stays silent."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        yield f"http://127.0.0.1:{port.getsockname()[1]}"
