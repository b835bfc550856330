"""A model's rules as a CP-SAT program."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import product

from ortools.sat.python import cp_model

from tiltpoint.base.clock import Clock
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE, Rules

_WAKE_SECONDS = 0.2
"""The solver runs in a thread, and this one wakes this often, so that Cancel and Ctrl-C are heard on every system."""

Literal = cp_model.IntVar
OneOf = Mapping[int, Literal]
"""A literal for each value that is possible. Exactly one is true."""
Settle = Callable[[int, int], OneOf]
"""The result of an interval rule, from its node's index and its row."""


class Encoding:
    """Holds any number of copies of the rules. Copies share every part that has the same arguments."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.program = cp_model.CpModel()
        self.true = self.program.new_constant(1)
        self._unions: dict[tuple[int, ...], Literal] = {}
        self._tables: dict[tuple[object, ...], OneOf] = {}

    def one_of(self, values: Iterable[int], given: Literal | None = None) -> OneOf:
        """Literals of which exactly one is true, or none unless ``given`` is."""
        values = list(values)
        given = self.true if given is None else given
        if len(values) == 1:
            return {values[0]: given}
        literals = {value: self.program.new_bool_var("") for value in values}
        self.program.add_exactly_one([*literals.values(), ~given])
        return literals

    def union(self, literals: Sequence[Literal]) -> Literal:
        """A literal for "one of these", which exclude each other."""
        if len(literals) == 1:
            return literals[0]
        key = tuple(literal.index for literal in literals)
        if key not in self._unions:
            self._unions[key] = self.program.new_bool_var("")
            self.program.add_exactly_one([*literals, ~self._unions[key]])
        return self._unions[key]

    def grouped(self, pairs: Iterable[tuple[int, Literal]]) -> OneOf:
        """The value that goes with whichever of the literals is true."""
        groups = defaultdict(list)
        for value, literal in pairs:
            groups[value].append(literal)
        if len(groups) == 1:
            return dict.fromkeys(groups, self.true)
        return {value: self.union(groups[value]) for value in sorted(groups)}

    def copy(self, tops: Sequence[Node], inputs: Callable[[int], OneOf], settle: Settle) -> dict[int, OneOf]:
        """The values of ``tops`` and all below them, by node index, given each input's by position."""
        values: dict[int, OneOf] = {}
        for node in self._model.cone(*tops):
            if node.rules is None:
                values[node.index] = inputs(self._model.position[node.index])
                continue
            vague = () if node.rules.crisp else (node.rules.results == VAGUE).nonzero()[0].tolist()
            settled = {row: settle(node.index, row) for row in vague}
            arguments = [values[argument] for argument in node.arguments]
            key = (
                node.index,
                *(tuple((v, x.index) for v, x in part.items()) for part in (*arguments, *settled.values())),
            )
            if key not in self._tables:
                self._tables[key] = self._table(node.rules, arguments, settled)
            values[node.index] = self._tables[key]
        return values

    def _table(self, rules: Rules, arguments: Sequence[OneOf], settled: Mapping[int, OneOf]) -> OneOf:
        """One literal for each rule, true when it fires. Their sums are the arguments' and the result's literals."""
        results = rules.results.tolist()
        fired = []
        for values in product(*arguments):
            row = 0
            for value, size in zip(values, rules.shape, strict=True):
                row = row * size + value
            for result, chosen in settled.get(row, {results[row]: self.true}).items():
                fired.append((values, result, chosen))
        if len({result for _, result, _ in fired}) == 1:
            return {fired[0][1]: self.true}
        literals = [self.program.new_bool_var("") for _ in fired]
        for place, argument in enumerate(arguments):
            using = defaultdict(list)
            for (values, _, _), literal in zip(fired, literals, strict=True):
                using[values[place]].append(literal)
            for value, literal in argument.items():
                self.program.add_exactly_one([*using[value], ~literal])
        for (_, _, chosen), literal in zip(fired, literals, strict=True):
            if chosen is not self.true:
                self.program.add_implication(literal, chosen)
        return self.grouped((result, literal) for (_, result, _), literal in zip(fired, literals, strict=True))

    def solve(self, clock: Clock) -> tuple[cp_model.CpSolverStatus, cp_model.CpSolver]:
        solver = cp_model.CpSolver()
        parameters = solver.parameters
        # One worker repeats its answers. Ctrl-C is left to Python, or it would pass for a time-out.
        parameters.num_workers = 1
        parameters.catch_sigint_signal = False
        parameters.max_time_in_seconds = clock.left()
        parameters.absolute_gap_limit = 0
        # Plans are short, which suits a search by unsatisfiable cores; the linear relaxation is loose.
        parameters.optimize_with_core = True
        parameters.linearization_level = parameters.cp_model_probing_level = parameters.symmetry_level = 0
        parameters.max_presolve_iterations = 1
        with ThreadPoolExecutor(1) as thread:
            solving = thread.submit(solver.solve, self.program)
            try:
                while not wait([solving], _WAKE_SECONDS).done:
                    clock.check()
            finally:
                solver.stop_search()
        status = solving.result()
        if status == cp_model.MODEL_INVALID:
            raise RuntimeError(self.program.validate())
        return status, solver


def chosen(solver: cp_model.CpSolver, literals: OneOf) -> int:
    return next(value for value, literal in literals.items() if solver.boolean_value(literal))
