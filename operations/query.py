"""Asks a daemon about itself, and turns a refusal into advice."""

import socket
from typing import Any, NamedTuple, Self

from glwall.operations.errors import Trouble
from glwall.operations.firewall import control_advice
from glwall.operations.versions import UPGRADE_ADVICE, require_same_build
from glwall.protocol.crypto.handshake import OtherProtocol, Stranger
from glwall.protocol.net.connect import explain
from glwall.protocol.net.inquiry import inquire
from glwall.protocol.wire.endpoint import ConnectError, Endpoint, WrongKey
from glwall.wall.wall import Node

Answer = dict[str, Any]


class QueryTarget(NamedTuple):
    name: str
    host: str
    port: int

    @classmethod
    def of(cls, node: Node) -> Self:
        return cls(node.name, node.host, node.port)


class Silent(Trouble):
    """No daemon of this wall answers. `check` is the doctor's name for what failed."""

    def __init__(self, check: str, cause: str, advice: str, is_mute: bool = False) -> None:
        super().__init__(cause, advice)
        self.check = check
        self.is_mute = is_mute  # a machine that is off, or a daemon that hangs


def _silence(target: QueryTarget, error: BaseException | None) -> Silent:
    check = "reach"
    advice = f"check its power, cable and address, and {control_advice(target.port)}"
    match error:
        case WrongKey():
            check, cause = "key", "it has a different key"
            advice = "run `glwall up`, or copy the head node's key to it and restart its daemon"
        case OtherProtocol():
            check, cause, advice = "version", error.difference, UPGRADE_ADVICE
        case Stranger():
            cause, advice = str(error), "stop that program, or give the node another port in the wall file"
        case ConnectionRefusedError():
            cause, advice = "nothing listens there", "run `glwall up`"
        case socket.gaierror() | UnicodeError():
            cause, advice = explain(error), "check `address` in the wall file"
        case _:
            assert isinstance(error, Exception)
            cause = explain(error)
    return Silent(check, f"{target.host}:{target.port}: {cause}", advice, is_mute=isinstance(error, TimeoutError))


def ask(target: QueryTarget, key: bytes, ballast: int = 0) -> Answer:
    """Raises Silent."""
    try:
        answer = inquire(Endpoint(*target, ""), key, ballast=ballast)
    except ConnectError as error:
        raise _silence(target, error.__cause__) from None
    if answer["name"] != target.name:
        advice = "check the addresses in the wall file, then run `glwall up`"
        raise Silent("reach", f"{target.host}:{target.port}: the daemon there is node {answer['name']}", advice)
    return answer


def try_asking(node: Node, key: bytes) -> Answer | Silent:
    try:
        return ask(QueryTarget.of(node), key)
    except Silent as silence:
        return silence


def try_asking_same_build(node: Node, key: bytes) -> Answer | Silent:
    """A daemon of another build counts as silent."""
    answer = try_asking(node, key)
    if not isinstance(answer, Silent):
        try:
            require_same_build(answer["build"])
        except Trouble as trouble:
            return Silent("version", trouble.cause, trouble.advice)
    return answer
