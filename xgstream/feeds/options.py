"""What a user can tell the readers about files that do not describe themselves."""

from dataclasses import dataclass
from os import PathLike
from typing import TypedDict


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    columns: dict[str, str] | None = None  # our name for a column, and the table's
    pitch: tuple[float, float] | None = None  # length and width, in the table's units
    origin: str | None = None  # where a table's (0, 0) lies
    direction: str | None = None  # which way a table's teams attack
    date_order: str | None = None  # for dates such as 01/02/2024
    sheet: str | None = None  # of a workbook
    aliases: str | PathLike[str] | None = None  # a file of other names for teams
    odds: str | PathLike[str] | None = None  # odds to join to the matches
    statistics: str | PathLike[str] | None = None  # match statistics to join to the matches
    extra: tuple[str, ...] = ()  # the user's own numeric columns to carry along
    skip_bad_rows: bool = False  # leave out a table's rows that cannot be understood, naming them
    base_url: str | None = None  # a mirror for sources such as espn:ID


class ReadKeywords(TypedDict, total=False):
    """The fields of `ReadOptions` as keyword arguments, for `**options: Unpack[ReadKeywords]`."""

    columns: dict[str, str] | None
    pitch: tuple[float, float] | None
    origin: str | None
    direction: str | None
    date_order: str | None
    sheet: str | None
    aliases: str | PathLike[str] | None
    odds: str | PathLike[str] | None
    statistics: str | PathLike[str] | None
    extra: tuple[str, ...]
    skip_bad_rows: bool
    base_url: str | None
