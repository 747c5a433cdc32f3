"""A malformed frame costs its sender the connection, and the others in its group nothing."""

import contextlib
import os
import random
import socket
import struct
from pathlib import Path

import pytest
from outcomes import eventually
from plain_client import frame, is_failure

pytestmark = pytest.mark.shared_daemon


@pytest.fixture(autouse=True)
def neighbour(connect, jobs, worker_of):
    client = connect(device="cpu", group="frames", name="neighbour")
    jobs.check(client)
    worker = worker_of("neighbour")
    yield client
    jobs.check(client)
    assert worker_of("neighbour") == worker


@pytest.fixture
def member(connect):
    return lambda: connect(device="cpu", group="frames")


@pytest.fixture
def sender(member, jobs):
    jobs.check(client := member())
    return client


def field(number, content):
    size, length = len(content), b""
    while size >= 0x80:
        size, length = size >> 7, length + bytes([size & 0x7F | 0x80])
    return bytes([number << 3 | 2]) + length + bytes([size]) + content


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (frame(b"\xff" * 20), "does not hold a lull.wire.Request"),
        (frame(b"\x00"), "does not hold a lull.wire.Request"),
        (frame(b"\x1a\x7fshort"), "does not hold a lull.wire.Request"),
        (frame(field(3, b"\x3a\xff\xff\xff\xff\x0f")), "does not hold a lull.wire.Request"),
        (frame(field(3, field(2, b"\xff"))), "does not hold a lull.wire.Submit"),
        (frame(field(3, b"") + field(5, b"")), "a job and another request"),
        (b"GET / HTTP/1.1\r\n\r\n", "ended in the middle"),
        (b"\x08\x00", "ended in the middle"),
        (frame(b"\x08\x01")[:-1], "ended in the middle"),
        (struct.pack("<I", 2**30 + 1), "over the limit of 1"),
        (b"\xff\xff\xff\xff", "over the limit of 1"),
    ],
)
def test_a_malformed_frame_is_named_and_ends_the_connection(sender, data, cause):
    sender.socket.sendall(data)
    sender.socket.shutdown(socket.SHUT_WR)
    is_failure(sender.receive(), "PROTOCOL", "malformed frame", cause)
    assert sender.receive() is None


def test_a_malformed_argument_is_found_by_the_worker(sender, wire, jobs):
    job = wire.Submit(**jobs.kernel("int a", "")).SerializeToString() + field(7, b"\xff")
    sender.socket.sendall(frame(b"\x08\x05" + field(3, job)))
    is_failure(reply := sender.receive(), "PROTOCOL", "malformed frame")
    assert (reply.id, sender.receive()) == (5, None)


def test_the_last_word_follows_a_reply_that_is_still_unread(sender, jobs, status):
    sender.send(submit=jobs.add(range(200_000), 1))
    sender.socket.sendall(frame(b"\xff"))
    sender.socket.recv(1, socket.MSG_PEEK)
    status()
    assert len(sender.receive().result.outputs[0].data) == 800_000
    is_failure(sender.receive(), "PROTOCOL", "malformed frame")


def test_another_protocol_version_is_told_both_numbers_and_the_way_out(connect, daemon):
    client = connect()
    told = "protocol 99", "daemon 1", f"process {daemon.process.pid}", "lull stop"
    is_failure(client.ask(hello={"protocol_version": 99}), "PROTOCOL", *told)
    assert client.receive() is None


def test_a_request_that_the_daemon_does_not_take_is_only_refused(sender, jobs):
    is_failure(sender.ask(), "INVALID_ARGUMENT", "empty")
    is_failure(sender.ask(open_queue={"queue": 1}), "INVALID_ARGUMENT", "not one for the daemon's socket")
    is_failure(sender.ask(attach={}), "INVALID_ARGUMENT", "has a worker already")
    sender.socket.sendall(frame(field(15, b"from a later version")))
    is_failure(sender.receive(), "INVALID_ARGUMENT", "empty")
    jobs.check(sender)


def test_a_bad_hello_or_attach_is_only_refused(member, jobs):
    client = member()
    is_failure(client.ask(hello={"name": bytes(70_000)}), "INVALID_ARGUMENT", "over 65536 bytes")
    is_failure(client.ask(attach={"language": 256}), "INVALID_ARGUMENT", "no language number 256")
    assert client.ask(attach={}).HasField("done")
    is_failure(client.ask(submit=jobs.add([1], 1)), "INVALID_ARGUMENT", "after `attach`")


def test_a_frame_may_come_one_byte_at_a_time(sender, wire, jobs, status):
    for byte in frame(wire.Request(id=3, submit=jobs.add([1], 2)).SerializeToString()):
        sender.socket.send(bytes([byte]))
        status()
    assert sender.receive().result.outputs[0].data == struct.pack("<I", 3)


def test_frames_that_never_come_hold_no_memory_and_nobody_up(member, daemon, jobs, neighbour):
    def resident_mib():
        return (
            int(Path(f"/proc/{daemon.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
            >> 20
        )

    before = resident_mib()
    for _ in range(2):
        member().socket.sendall(struct.pack("<I", 2**30) + b"only this")
    jobs.check(neighbour)
    # A sanitizer's shadow of them takes an eighth.
    assert resident_mib() - before < 512


def test_descriptors_that_nobody_asked_for_are_closed(member, wire):
    request = frame(wire.Request(status={}).SerializeToString())
    for count in (1, 2, 50):
        client = member()
        ours, theirs = socket.socketpair()
        with ours:
            socket.send_fds(client.socket, [request], [theirs.fileno()] * count)
            theirs.close()
            reply = client.receive()
            assert reply.HasField("status") if count < 50 else "descriptor" in reply.failure.message
            ours.settimeout(client.socket.gettimeout())
            assert ours.recv(1) == b""


def test_seeded_damage_to_a_job_gets_an_answer(member, wire, jobs, status):
    # The kernel does not exist, so no damage can turn this into a job that crashes the group.
    job = jobs.add([1, 2], 3) | {"kernel": "absent"}
    source = wire.Submit(source=job.pop("source")).SerializeToString()
    rest = wire.Submit(**job).SerializeToString()
    generator = random.Random(1)
    codes = set()
    for _ in range(300):
        damaged = bytearray(rest)
        damaged[generator.randrange(len(damaged))] = generator.randrange(256)
        body = bytes(damaged) + source + field(2, b"absent")
        with contextlib.closing(member()) as client:
            client.socket.sendall(frame(field(3, body)))
            failure = client.receive().failure
        assert failure.message
        codes.add(failure.Code.Name(failure.code))
    assert (
        {"PROTOCOL", "INVALID_ARGUMENT"}
        <= codes
        <= {"PROTOCOL", "INVALID_ARGUMENT", "NO_DEVICE", "COMPILE_FAILED"}
    )
    eventually(lambda: [each.name for each in status().clients] == [b"neighbour"])
