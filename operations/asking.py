"""Asks a daemon about itself, and turns a refusal into advice."""

from typing import Any, NamedTuple, Self

from glwall.operations.trouble import Trouble
from glwall.protocol.endpoint import ConnectError, Endpoint
from glwall.protocol.inquiry import inquire
from glwall.wall.wall import Node

Answer = dict[str, Any]

_PATIENCE_SECONDS = 3.0


class Target(NamedTuple):
    name: str
    host: str
    port: int

    @classmethod
    def of(cls, node: Node) -> Self:
        return cls(node.name, node.host, node.port)


class Silent(Trouble):
    """No daemon of this wall answers. `check` is the doctor's name for what failed."""

    def __init__(self, check: str, cause: str, advice: str) -> None:
        super().__init__(cause, advice)
        self.check = check
        self.is_mute = cause.endswith("no answer")  # a machine that is off, or a daemon that hangs


# Words in the protocol's complaint, the check that they fail, and what to do.
_ADVICE = [
    ("different key", "key", "run `glwall up`, or copy the head node's key to it and restart its daemon"),
    ("protocol version", "version", "install the same version on both, then run `glwall up`"),
    ("nothing listens", "reach", "run `glwall up`"),
    ("not a glwall", "reach", "stop that program, or give the node another port in the wall file"),
    ("host name", "reach", "check `address` in the wall file"),
]
_UNREACHABLE = "check its power, cable and address, and that its firewall lets TCP port {} in"


def ask(target: Target, key: bytes, ballast: int = 0) -> Answer:
    """Raises Silent."""
    place = f"{target.host}:{target.port}"
    try:
        answer = inquire(Endpoint(*target, ""), key, _PATIENCE_SECONDS, ballast)
    except ConnectError as error:
        cause = str(error).removeprefix(f"node {target.name} at {place}: ").partition("; ")[0]
        known = ((check, advice) for sign, check, advice in _ADVICE if sign in cause)
        check, advice = next(known, ("reach", _UNREACHABLE.format(target.port)))
        raise Silent(check, f"{place}: {cause}", advice) from None
    if answer["name"] != target.name:
        advice = "check the addresses in the wall file, then run `glwall up`"
        raise Silent("reach", f"{place}: the daemon there is node {answer['name']}", advice)
    return answer


def try_asking(node: Node, key: bytes) -> Answer | Silent:
    try:
        return ask(Target.of(node), key)
    except Silent as silence:
        return silence
