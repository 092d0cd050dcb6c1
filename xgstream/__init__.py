"""Follow a football match as it happens: Bayesian xG and result probabilities with credible bands."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xgstream.errors import InputError as InputError
    from xgstream.feeds import read as read

# Imported on first use, so that the command starts quickly.
_HOMES = {
    "InputError": "errors",
    "read": "feeds",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'xgstream' has no attribute {name!r}")
    return getattr(importlib.import_module(f"xgstream.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
