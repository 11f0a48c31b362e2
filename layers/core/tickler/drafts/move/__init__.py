"""An edit that changes only what its phrase names. This loads the grammar, so import it when needed.

`parsing` reads the phrase and `dispatch` chooses the rule: `one_shot`, `recurring` or `replacement`, then `bounds`.
"""

from tickler.drafts.move.dispatch import move_names_count, move_schedule

__all__ = ["move_names_count", "move_schedule"]
