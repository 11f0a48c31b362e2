"""`dataclasses.replace` for records and their parts.

The standard one calls `__init__` field by field, which would take a third of a firing. This one copies the attributes,
so it suits a class only if `__init__` does nothing else and no property is cached. mypy sees the standard one, and so
checks the names and types of the changes.
"""

from typing import TYPE_CHECKING

__all__ = ["replace"]

if TYPE_CHECKING:
    from dataclasses import replace
else:

    def replace(original, /, **changes):
        copy = object.__new__(type(original))
        vars(copy).update(vars(original), **changes)
        return copy
