"""Settings in the form that compiled code takes."""

import functools
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict


class Numbers(Struct, frozen=True, dict=True):
    @functools.cached_property
    def packed(self) -> Any:
        """The same fields as the one record of an array, which is how a kernel takes them."""
        fields = {
            name: it.packed[0] if isinstance(it, Numbers) else np.array(it, float)
            for name, it in asdict(self).items()
        }
        layout = [(name, value.dtype, value.shape) for name, value in fields.items()]
        return np.array([tuple(fields.values())], np.dtype(layout, align=True))
