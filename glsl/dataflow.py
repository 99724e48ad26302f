"""What gl_Position depends on, so that a light's matrix is not taken for the camera's.

The order of statements and their conditions are ignored, and all members of one name count as one. That errs towards
too many dependencies.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from enum import IntFlag
from itertools import pairwise
from typing import NamedTuple

from glwall.glsl.outline import Function
from glwall.glsl.stages import Stage, StageKind
from glwall.glsl.syntax import Kind, Node, integer


class Role(IntFlag):
    """A uniform's part in gl_Position. As in renderer/replay/core/shader_questions.h."""

    PLACES = 1
    LEFT_FACTOR = 2
    RIGHT_FACTOR = 4


# The graph's points are the names of globals and members, and the following.
class _Local(NamedTuple):
    function: str
    name: str | int  # a parameter goes by its place, which overloads share


class _Element(NamedTuple):
    array: Hashable
    number: int | None  # None for any


class _Mark(NamedTuple):
    of: Hashable
    what: str


_PINS_DEPTH = _Mark("", "pins depth")
_SWIZZLE = re.compile("[xyzw]{1,4}|[rgba]{1,4}|[stpq]{1,4}")
_STEP = re.compile(r"(\w+)(?:\[(\d+)\])?", re.ASCII)
_STACK = (
    "ftransform",
    "gl_ProjectionMatrix",
    "gl_ModelViewProjectionMatrix",
    "gl_ProjectionMatrixTranspose",
    "gl_ModelViewProjectionMatrixTranspose",
)


class Flow:
    """All that gl_Position depends on, over the stages before rasterisation."""

    def __init__(self, stages: Sequence[Stage]) -> None:
        needs: dict[Hashable, set[Hashable]] = defaultdict(set)
        for stage in stages:
            if stage.kind is not StageKind.FRAGMENT:
                _trace_stage(stage, needs)
        self._reached: set[Hashable] = {"gl_Position"}
        due: list[Hashable] = ["gl_Position"]
        while due:
            found = needs[due.pop()] - self._reached
            self._reached |= found
            due += found

    @property
    def pins_depth(self) -> bool:
        """Whether z is set to w, as for a sky."""
        return _PINS_DEPTH in self._reached

    @property
    def uses_stack(self) -> bool:
        return not self._reached.isdisjoint(_STACK)

    def role(self, uniform: str) -> Role:
        """Takes a name as GL gives it, such as lights[1].matrix."""
        steps = _STEP.findall(uniform)
        role = Role(0)
        traced = [*steps[:1], *(step for step in steps[1:] if not _SWIZZLE.fullmatch(step[0]))]
        if traced and all(self._has(name, number) for name, number in traced):
            role |= Role.PLACES
        for factor, what in ((Role.LEFT_FACTOR, "left"), (Role.RIGHT_FACTOR, "right")):
            if steps and _Mark(steps[-1][0], what) in self._reached:
                role |= factor
        return role

    def _has(self, name: str, number: str) -> bool:
        if not number or _Mark(name, "subscripted") not in self._reached:
            return name in self._reached
        return _Element(name, None) in self._reached or _Element(name, int(number)) in self._reached


def _trace_stage(stage: Stage, needs: dict[Hashable, set[Hashable]]) -> None:
    members = {"gl_Position"}
    for block in stage.declarations:
        members.update(name for member in block.members for name in member.names if not _SWIZZLE.fullmatch(name))
        for instance in block.names if block.members else ():
            needs[instance].add(block.type)  # GL names a member after its block
    outputs = {
        _Local(name, place)
        for name, overloads in stage.definitions.items()
        for function in overloads
        for place, parameter in enumerate(function.parameters)
        if parameter.is_output
    }
    for function in stage.reachable:
        _Tracer(stage, function, members, outputs, needs).trace()


class _Tracer:
    """Adds one function to the graph. Each expression is a point too, so that none is walked twice."""

    def __init__(
        self,
        stage: Stage,
        function: Function,
        members: set[str],
        outputs: set[_Local],
        needs: dict[Hashable, set[Hashable]],
    ) -> None:
        self._functions = stage.definitions
        self._name = function.name
        self._members = members
        self._outputs = outputs
        self._needs = needs
        self._nodes = list(function.tree().walk())
        self._locals = {each.name: _Local(function.name, place) for place, each in enumerate(function.parameters)}
        for declaration in (node for node in self._nodes if node.kind is Kind.DECLARATION and function.name):
            for each in declaration.children:
                name = (each.children[0] if each.kind is Kind.ASSIGNMENT else each).root().text
                self._locals.setdefault(name, _Local(function.name, name))

    def trace(self) -> None:
        inner_products: set[Node] = set()
        for node in self._nodes:  # parents come first
            needed = self._needs[node]
            needed.update(node.children)
            if node.kind is Kind.NAME or (node.kind is Kind.MEMBER and node.text in self._members):
                needed.add(self._named(node))
            elif node.kind is Kind.INDEX:
                array = self._named(node.children[0])
                needed.update((_Mark(array, "subscripted"), _Element(array, integer(node.children[-1]))))
            elif node.kind is Kind.ASSIGNMENT:
                self._assign(node)
            elif node.kind is Kind.RETURN:
                self._needs[self._name].add(node)
            elif node.kind is Kind.BLOCK:
                for call in (child for child in node.children if child.kind is Kind.CALL):
                    self._pass_arguments(call)
            elif node.kind is Kind.CALL:
                self._call(node)
            elif _is_product(node) and node not in inner_products:
                *left, right = _factors(node, inner_products)
                needed.update(self._factor(each, is_left=True) for each in left)
                needed.add(self._factor(right, is_left=False))
            if node.kind is Kind.MEMBER and node.text in ("xyww", "ww"):
                needed.add(_PINS_DEPTH)

    def _named(self, node: Node) -> Hashable:
        """The last variable or member in an expression such as a.b[1].xyz."""
        while node.kind is Kind.INDEX or (node.kind is Kind.MEMBER and node.text not in self._members):
            node = node.children[0]
        if node.kind is Kind.NAME:
            return self._locals.get(node.text, node.text)
        return node.text if node.kind is Kind.MEMBER else node

    def _factor(self, node: Node, is_left: bool) -> _Mark:
        if node.kind is Kind.CALL and node.text == "transpose":
            node, is_left = node.children[-1], not is_left
        return _Mark(self._named(node), "left" if is_left else "right")

    def _assign(self, node: Node) -> None:
        target, value = node.children
        needed = self._needs[self._named(target)]
        needed.add(value)
        if node.text == "*=":
            needed.add(self._factor(value, is_left=False))
        if _is_member(target, "z"):
            swizzles = {each.text for each in value.walk() if each.kind is Kind.MEMBER}
            if "w" in swizzles and "z" not in swizzles:
                needed.add(_PINS_DEPTH)

    def _call(self, call: Node) -> None:
        """A result depends on the arguments of its own call alone, so one helper can serve both camera and light."""
        arguments = call.children[1:]
        if any(_is_member(a, "w") and _is_member(b, "w") for a, b in pairwise(arguments)):
            self._needs[call].add(_PINS_DEPTH)
        filled = [(place, each) for place, each in enumerate(arguments) if _Local(call.text, place) in self._outputs]
        for place, argument in filled:
            self._needs[self._named(argument)].add(_Local(call.text, place))
        if filled:
            self._pass_arguments(call)

    def _pass_arguments(self, call: Node) -> None:
        for place, argument in enumerate(call.children[1:] if call.text in self._functions else ()):
            self._needs[_Local(call.text, place)].add(argument)


def _is_member(node: Node, name: str) -> bool:
    return node.kind is Kind.MEMBER and node.text == name


def _is_product(node: Node) -> bool:
    return node.kind is Kind.BINARY and node.text == "*"


def _factors(product: Node, inner_products: set[Node]) -> Iterator[Node]:
    due = [product]
    while due:
        node = due.pop()
        if _is_product(node):
            inner_products.add(node)
            due += reversed(node.children)
        else:
            yield node
