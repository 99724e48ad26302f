"""Networks that no traffic can leave: a LAN of namespaces, or one namespace with only loopback."""

import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

LAN_SCRIPT = Path(__file__).with_name("lan.sh")

Word = str | os.PathLike[str]


@dataclass(frozen=True)
class Lan:
    """Host 0 is the head node; hosts 1 to `nodes` are display nodes."""

    prefix: str
    nodes: int

    def namespace(self, host: int) -> str:
        return f"{self.prefix}{host}"

    def address(self, host: int) -> str:
        return f"10.77.0.{host + 1}"

    def command(self, host: int, *command: Word) -> list[str]:
        """The command line that runs `command` on a host. It ends in exec, so signals reach the command itself."""
        return ["ip", "netns", "exec", self.namespace(host), *map(os.fspath, command)]

    def on_switch(self, *command: Word) -> list[str]:
        """The same for the switch, whose bridge is br0, with a port pN for host N."""
        return ["ip", "netns", "exec", f"{self.prefix}sw", *map(os.fspath, command)]

    def sent_bytes(self, host: int = 0) -> int:
        """What the kernel has counted leaving a host."""
        return int(subprocess.check_output(self.command(host, "cat", "/sys/class/net/eth0/statistics/tx_bytes")))

    def dropped_datagrams(self, host: int) -> int:
        """What a lossy LAN has thrown away on the way into a display node."""
        words = subprocess.check_output(self.command(host, "nft", "list", "table", "ip", "loss"), text=True).split()
        return int(words[words.index("packets") + 1])


@contextmanager
def open_lan(nodes: int, rate: str = "0", loss: float = 0, split: bool = True, mtu: int = 1500) -> Iterator[Lan]:
    """`rate` is in tc's notation, such as 1gbit, and `loss` is the percentage of datagrams that each node misses."""
    lan = Lan(f"glwall-{secrets.token_hex(4)}-", nodes)
    environment = {**os.environ, "SPLIT": str(int(split)), "MTU": str(mtu)}
    subprocess.run([LAN_SCRIPT, "up", lan.prefix, str(nodes), rate, f"{loss:g}"], env=environment, check=True)
    try:
        yield lan
    finally:
        subprocess.run([LAN_SCRIPT, "down", lan.prefix], check=True)


def isolated(*command: Word) -> list[str]:
    """The command line that runs `command`, by exec, in a new network namespace that has only loopback."""
    return ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "isolated", *map(os.fspath, command)]
