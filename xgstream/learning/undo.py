"""Transactions: an undo log for what can be put back, and a queue for what cannot."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class UndoLog:
    """Outside a transaction it records nothing.

    Undoing may reorder a dictionary, so nothing that is saved or decided may depend on that order.
    """

    def __init__(self) -> None:
        # How to restore each attribute or item. Only its first value is kept, as a posterior is large.
        self._steps: dict[tuple[int, Hashable], Callable[[], object]] | None = None
        self._effects: list[Callable[[], object]] = []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Undo the block's changes and drop its effects if it raises. Transactions may be nested."""
        outer, effects = self._steps, len(self._effects)
        steps = self._steps = {}
        try:
            yield
        except BaseException:
            for step in reversed(steps.values()):
                step()
            del self._effects[effects:]
            raise
        finally:
            self._steps = outer
        if outer is not None:
            outer.update(steps | outer)

    def run_effects(self) -> None:
        """Do what was held back, unless a transaction is still open."""
        if self._effects and self._steps is None:
            effects, self._effects = self._effects, []
            for effect in effects:
                effect()

    def after_success(self, effect: Callable[..., object], *arguments: object) -> None:
        """Hold back something that cannot be undone, such as a notice, until `run_effects`."""
        self._effects.append(partial(effect, *arguments))

    def set(self, owner: object, attribute: str, value: object) -> None:
        if self._steps is not None:
            restore = partial(setattr, owner, attribute, getattr(owner, attribute))
            self._steps.setdefault((id(owner), attribute), restore)
        setattr(owner, attribute, value)

    def put(self, mapping: dict[Key, Value], key: Key, value: Value) -> None:
        self._remember(mapping, key)
        mapping[key] = value

    def discard(self, mapping: dict[Key, Value], key: Key) -> None:
        if key in mapping:
            self._remember(mapping, key)
            del mapping[key]

    def _remember(self, mapping: dict[Key, Value], key: Key) -> None:
        if self._steps is not None:
            held = key in mapping
            restore = (
                partial(mapping.__setitem__, key, mapping[key]) if held else partial(mapping.pop, key, None)
            )
            self._steps.setdefault((id(mapping), key), restore)
