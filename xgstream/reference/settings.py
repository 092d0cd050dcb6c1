"""The choices that a fit leaves to its user."""

from dataclasses import dataclass

from xgstream.errors import InputError
from xgstream.reference.results import Results

THESIS_STATISTICS = ("passing", "aerial", "contest", "possession", "attempts", "saves")
MIN_DRAWS, MAX_DRAWS = 20, 20_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    seed: int = 0
    draws: int = 1000  # kept from each of four chains
    previous: Results | None = None  # glm: last season, whose table gives the first round's form
    covariates: tuple[str, ...] = ()  # rue-salvesen: the match statistics to use

    def __post_init__(self) -> None:
        if not MIN_DRAWS <= self.draws <= MAX_DRAWS:
            raise InputError(f"draws is {self.draws}, but must lie between {MIN_DRAWS} and {MAX_DRAWS:,}")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"seed is {self.seed}, but must lie between 0 and {2**32 - 1}")
