"""A table of interchangeable parts by name, which other packages can add to by entry point."""

from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import cast

from kubedrill.formats.documents import suggestion
from kubedrill.formats.errors import BadInput


class Table[T]:
    """A built-in name cannot be taken over. A plug-in is imported only when it is asked for."""

    def __init__(self, group: str, noun: str, built_in: Mapping[str, T]) -> None:
        self._group, self._noun, self._built_in = group, noun, built_in

    def names(self) -> list[str]:
        return [*self._built_in, *sorted(self._installed().keys() - self._built_in.keys())]

    def __getitem__(self, name: str) -> T:
        if name in self._built_in:
            return self._built_in[name]
        if not (plugin := self._installed().get(name)):
            known = self.names()
            raise BadInput(
                f"unknown {self._noun} {name!r}.{suggestion(name, known)} There are: {', '.join(known)}."
            )
        try:
            return cast(T, plugin.load())
        except Exception as error:  # Importing another package can fail in any way.
            raise BadInput(
                f"the {self._noun} {name} cannot be loaded from {plugin.value}: {error!r}"
            ) from error

    def _installed(self) -> dict[str, EntryPoint]:
        return {plugin.name.lower(): plugin for plugin in entry_points(group=self._group)}
