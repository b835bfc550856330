"""How to search, and for how long."""

from dataclasses import dataclass
from numbers import Integral

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import choose
from tiltpoint.base.settings import setting
from tiltpoint.base.text import FilePath
from tiltpoint.blackbox.inputs import is_number, plain
from tiltpoint.blackbox.methods.bayes import TREES

BUDGETS = {"guided": 300, "bayes": 5000}
"""Each method's default. The paper's method has a stopping rule of its own."""
_SURE_PLANS = 30
"""With unknown inputs, the default leaves room to try this many plans in every case."""
_MOST = {"budget": 1_000_000, "plans": 1_000_000, "batch": 10_000, "workers": 10_000, "trees": 10_000, "seed": 2**64}


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """See ``tiltpoint.search``. ``scheduler`` is the address of a Dask cluster on which to run the box."""

    method: str = "guided"
    budget: int | None = None
    batch: int | None = None
    workers: int | None = None
    plans: int | None = None
    seed: int = 0
    trees: int = TREES
    time_limit: float | None = None
    log: FilePath | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "method", choose(str(self.method), BUDGETS, "method"))
        for name, most in _MOST.items():
            value, least = getattr(self, name), 0 if name == "seed" else 1
            left_out = value is None and name not in ("seed", "trees")
            if not left_out and not (isinstance(value, Integral) and least <= int(value) <= most):
                raise InputError(f"{setting(name)} takes a whole number from {least} to {most:,}, not {value!r}.")
        if (seconds := self.time_limit) is not None and not (is_number(plain(seconds)) and 0 < seconds < 1e9):
            raise InputError(f"{setting('time_limit')} takes a number of seconds above 0, not {seconds!r}.")

    def most_calls(self, cases: int = 1) -> int:
        """Each row's budget. By default, unknown inputs get more."""
        return int(self.budget or BUDGETS[self.method] + _SURE_PLANS * (cases - 1))
