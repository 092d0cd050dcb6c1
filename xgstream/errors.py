"""What xgstream raises and warns with."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Input that cannot be used. The message names the place and the cause."""


class LimitError(InputError):
    """Input past one of the stated limits."""


class MissingExtraError(ImportError):
    """An optional dependency is absent. The message gives the install command."""


class Notice(UserWarning):
    """Something the user should know, which does not stop the work."""


def notify(message: str) -> None:
    warnings.warn(message, Notice, stacklevel=3)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional extra, so that its absence says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'this needs {error.name}, from the {extra} extra: pip install "xgstream[{extra}]"'
        ) from error
