import importlib
import subprocess
import sys

import pytest
from jobs import Jobs
from mock_drivers import MockDrivers
from plain_client import PlainClient


@pytest.fixture(scope="session")
def wire(prefix, tmp_path_factory):
    """The module that protoc makes of the installed lull.proto."""
    folder = tmp_path_factory.mktemp("wire")
    subprocess.run(["protoc", f"-I{prefix}/share/lull", f"--python_out={folder}", "lull.proto"], check=True)
    sys.path.append(str(folder))
    return importlib.import_module("lull_pb2")


@pytest.fixture
def connect(wire, daemon):
    """Makes a plain client. Given a hello's fields or driver variables, it says hello."""
    clients = []

    def make(variables=None, **hello):
        clients.append(client := PlainClient(wire, daemon.socket))
        hello = {field: text.encode() for field, text in hello.items()}
        if variables:
            hello["driver_variables"] = [f"{name}={value}".encode() for name, value in variables.items()]
        if hello:
            assert (reply := client.ask(hello=hello)).HasField("welcome"), reply
        return client

    yield make
    for client in clients:
        client.close()


@pytest.fixture
def status(connect):
    """Asks for the daemon's status, on a connection that is no client."""
    return connect().status


@pytest.fixture
def worker_of(status):
    """The pid of the worker that serves the client of this name."""
    return lambda name: next(each.worker_pid for each in status().clients if each.name == name.encode())


@pytest.fixture
def jobs(samples):
    return Jobs(samples)


@pytest.fixture
def drivers(prefix, tmp_path):
    return MockDrivers(prefix, tmp_path)


@pytest.fixture
def mock_cuda(prefix):
    if not (prefix / "lib/libmock_cuda.so").exists():
        pytest.skip("built without the CUDA toolkit")


@pytest.fixture
def mocked(lull, daemon, drivers):
    """Runs the command line with only the mock drivers in sight."""
    env = {"LULL_SOCKET": str(daemon.socket)} | drivers.variables
    return lambda *arguments: lull(*arguments, env=env)
