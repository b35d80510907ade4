"""Rewrite a formula as an equal one that intervals bound better."""

from __future__ import annotations

from collections import Counter
from math import prod
from typing import Any

from gamesolve.proofs.expression import MAX_NODES, Expression, Graph, Node, interpret

_MOST_TESTS = 4


def rewritten(nodes: list[Node]) -> list[Node]:
    """The formula with its first tests moved outermost, so that a box across a jump mixes no branches."""
    graph = Graph()
    inputs, fractions = (graph.input(0), graph.input(1)), _Fractions(graph)

    def expanded(nodes: list[Node], tests: list[int]) -> Any:
        if not tests:
            return interpret(nodes, inputs, graph.lift, fractions.apply)
        test = expanded(nodes[: tests[0] + 1], [])
        sides = (
            [("maximum", node[side], node[side]) if node[:2] == ("where", tests[0]) else node for node in nodes]
            for side in (2, 3)
        )
        return graph.apply("where", test, *(expanded(side, tests[1:]) for side in sides))

    affordable = min(_MOST_TESTS, (MAX_NODES // (16 * len(nodes))).bit_length())
    return graph.extract([expanded(nodes, _tests(nodes)[:affordable])])[0]


def _tests(nodes: list[Node]) -> list[int]:
    """The conditions, but for tests of the ends, which each box settles, and truth values, which follow from others."""
    truths: set[int] = set()
    ends = set()
    for position, (operation, *rest) in enumerate(nodes):
        if operation == "constant" or (operation in ("where", "minimum", "maximum") and truths.issuperset(rest[-2:])):
            truths.add(position)
        if operation == "input" or (
            operation == "subtract" and nodes[rest[0]] == ("constant", 1) and nodes[rest[1]][0] == "input"
        ):
            ends.add(position)
    return sorted({node[1] for node in nodes if node[0] == "where"} - truths - ends)


class _Fractions:
    """Arithmetic that notes the denominators of each result, so that a quotient can cancel those that it shares."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._known: dict[int, tuple[Any, Counter[int]]] = {}

    def apply(self, operation: str, *operands: Expression) -> Any:
        if operation == "multiply":
            for top, other in (operands, operands[::-1]):
                node = self._graph.nodes[other.position]
                if (
                    node[0] == "reciprocal"
                    and (better := self._quotient(top, Expression(self._graph, node[1]))) is not None
                ):
                    return better
        result = self._graph.apply(operation, *operands)
        if operation == "reciprocal" and self._graph.nodes[operands[0].position][0] != "constant":
            self._known[result.position] = 1.0, Counter([operands[0].position])
        elif operation in ("add", "subtract", "multiply") and any(own.position in self._known for own in operands):
            (a, under_a), (b, under_b) = map(self._parts, operands)
            under = under_a + under_b if operation == "multiply" else under_a | under_b
            if under.total() <= 6:
                tops = (
                    (a, b)
                    if operation == "multiply"
                    else (self._times(a, under - under_a), self._times(b, under - under_b))
                )
                self._known[result.position] = self._graph.apply(operation, *tops), under
        return result

    def _quotient(self, top: Expression, bottom: Expression) -> Any:
        (a, under_a), (b, under_b) = self._parts(top), self._parts(bottom)
        if under_a & under_b:
            return self._times(a, under_b - under_a) / self._times(b, under_a - under_b)
        operation, *terms = self._graph.nodes[bottom.position]
        if operation == "add" and top.position in terms:  # odds/(1 + odds)
            other = sum(terms) - top.position
            if self._graph.nodes[other][0] == "constant":
                return 1 - Expression(self._graph, other) / bottom
        return None

    def _parts(self, value: Expression) -> tuple[Any, Counter[int]]:
        return self._known.get(value.position, (value, Counter()))

    def _times(self, value: Any, factors: Counter[int]) -> Any:
        return prod(
            (Expression(self._graph, position) for position in factors.elements()), start=self._graph.lift(value)
        )
