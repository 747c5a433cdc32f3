"""A client that knows nothing of lull but lull.proto, whose generated module is `wire`."""

import socket
import struct

from outcomes import PATIENCE_SECONDS


def frame(body):
    return struct.pack("<I", len(body)) + body


class PlainClient:
    def __init__(self, wire, path):
        self.wire = wire
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(str(path))
        self.socket.settimeout(PATIENCE_SECONDS)
        self.input = self.socket.makefile("rb")

    def close(self):
        self.input.close()
        self.socket.close()

    def send(self, **fields):
        self.socket.sendall(frame(self.wire.Request(**fields).SerializeToString()))

    def receive(self):
        """The next reply, or None if the daemon has hung up."""
        try:
            length = self.input.read(4)
        except ConnectionResetError:
            return None
        return self.wire.Reply.FromString(self.input.read(struct.unpack("<I", length)[0])) if length else None

    def ask(self, **fields):
        self.send(**fields)
        return self.receive()

    def status(self):
        return self.ask(status={}).status


def result_of(reply):
    assert reply.WhichOneof("body") == "result", reply
    return reply.result


def is_failure(reply, code, *message_parts):
    assert reply.WhichOneof("body") == "failure", reply
    assert reply.failure.Code.Name(reply.failure.code) == code, reply
    for part in message_parts:
        assert part in reply.failure.message
