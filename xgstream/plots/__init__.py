"""Plots that can be published as they are. Each single plot takes an optional `ax`, and returns it."""

import lazy_loader

# The public names are in __init__.pyi. Each is imported on first use, so that one plot loads no others.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
