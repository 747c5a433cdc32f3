"""Plays systemd's part: keeps the socket across restarts, and hears notifications and the log."""

import os
import socket
import subprocess

from outcomes import PATIENCE_SECONDS, eventually

# LISTEN_PID must be the daemon's own, and the socket its descriptor 3.
ACTIVATE = 'LISTEN_PID=$$ LISTEN_FDS=1 WATCHDOG_PID=$$ exec "$@" 3<&0 </dev/null'


class ServiceManager:
    def __init__(self, prefix, folder):
        self.prefix = prefix
        self.folder = folder
        self.process = None
        self.settings = folder / "config/lull/lulld.toml"
        self.settings.parent.mkdir(parents=True)
        self.settings.touch()
        self.journal = folder / "journal"
        self.socket = folder / "lull/socket"
        self.socket.parent.mkdir(mode=0o700)
        self.listener = socket.create_server(str(self.socket), family=socket.AF_UNIX)
        self.notifications = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.notifications.bind(str(folder / "notify"))
        self.notifications.settimeout(PATIENCE_SECONDS)
        self.unread = []
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("LULL_")}
        self.env |= {
            "LULL_SOCKET": str(self.socket),
            "XDG_CONFIG_HOME": str(folder / "config"),
            "XDG_CACHE_HOME": str(folder / "cache"),
            "XDG_RUNTIME_DIR": str(folder),
        }

    def launch(self, *options, **variables):
        with self.journal.open("a") as journal:
            stream = os.fstat(journal.fileno())
            variables["JOURNAL_STREAM"] = f"{stream.st_dev}:{stream.st_ino}"
            variables["NOTIFY_SOCKET"] = self.notifications.getsockname()
            command = ["sh", "-c", ACTIVATE, "sh", self.prefix / "bin/lulld", *options]
            self.process = subprocess.Popen(
                command, stdin=self.listener, stderr=journal, env=self.env | variables
            )

    def start(self, *options, **variables):
        self.launch(*options, **variables)
        self.hear("READY=1")

    def hear(self, start):
        """Waits for a notification that starts so. Returns it, after those that came before."""
        heard = []
        while not heard or not heard[-1].startswith(start):
            self.unread = self.unread or self.notifications.recv(1 << 16).decode().splitlines()
            heard.append(self.unread.pop(0))
        return heard

    def logged(self, text):
        """Waits for a line of the log that holds the text."""
        return eventually(lambda: [line for line in self.journal.read_text().splitlines() if text in line])[0]

    def client(self, *arguments):
        command = [self.prefix / "bin/lull", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=self.env, cwd=self.folder, text=True, **pipes)

    def lull(self, *arguments):
        return outcome_of(self.client(*arguments))

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        self.listener.close()
        self.notifications.close()


def outcome_of(process):
    try:
        output, errors = process.communicate(timeout=PATIENCE_SECONDS)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)
