"""Carries out sentences. This loads the grammar, so import it when needed.

`dialogue` reads a message in its `situation` and remembers what came of it. `steps` carries out each intent, and `undo`
reverses the last change.
"""

from tickler.actions.messages.sentences.dialogue import answer_sentence
from tickler.actions.messages.sentences.situation import Message

__all__ = ["Message", "answer_sentence"]
