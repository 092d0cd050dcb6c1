"""Follow a football match as it happens: Bayesian xG and result probabilities with credible bands."""

import importlib
from types import ModuleType
from typing import Any

import lazy_loader

# The public names are in __init__.pyi. Each is imported on first use, so that the command starts quickly.
_public, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version(__name__)
    return _public(name)


class _ShotsPackage(ModuleType):
    """`xgstream.shots` names both the shot model's package and the function that gives a row a shot."""

    def __call__(self, *sources: Any, **options: Any) -> Any:
        return _public("analysis").shots(*sources, **options)


importlib.import_module("xgstream.shots").__class__ = _ShotsPackage
