"""Puts a formal request in everyday words: "Would you be so kind as to" is "could you"."""

import re

from tickler.language.phrases.tokens import plain

_SEARCHED = 400
# From here on the words may be a message to pass on, or a command.
_VERBATIM = re.compile(r"""["`]|:\s|\b(?:saying|to\ say)\b""")
_CLAUSE_START = r"(?:\A|(?<=[,.!?]\ )|(?<=\bso\ ))"
_I_WOULD = r"i(?:'?d|\ would|\ should)"
_SOFTENER = r"(?:kindly|possibly|perhaps|please|also)"
_PLAIN_FORMS = {
    rf"""{_CLAUSE_START} (?:
          (?:would|could|will|can|might)\ you (?:\ {_SOFTENER})*
            \ (?:be\ (?:so\ )?(?:kind|good)\ (?:as|enough)\ to | {_SOFTENER})
        | {_I_WOULD}\ be\ (?:\w+\ )?(?:grateful|obliged|glad|thankful)\ if\ you\ (?:could|would)
        | i\ wonder(?:ed)?\ (?:if|whether)\ you\ (?:could|might|would)
        | might\ you | i\ should\ like\ you\ to
        ) (?:\ {_SOFTENER})* \b""": "could you",
    rf"""{_CLAUSE_START} (?: might\ i\ (?:have|get)
        | {_I_WOULD}\ (?:dearly|really|very\ much)\ (?:love|like) | i\ should\ (?:love|like) ) \b""": "I would like",
    rf"{_CLAUSE_START} you\ need(?:n'?t|\ not) \b": "you don't need to",
    rf"{_CLAUSE_START} (?:do|kindly)\ (?=let\ me|tell\ me|send\ me|remind\ me)": "",
    rf"{_CLAUSE_START} (?:forgive\ me | pardon\ me | i\ (?:do\ )?beg\ your\ pardon | my\ apologies) (?=[,.!])": "sorry",
    r"""\A (?: if\ (?:it|that)(?:'?s\ not|\ is\ not|\ isn'?t)\ too\ much\ (?:trouble|bother) | if\ you\ (?:would|please)
        | thank(?:s|\ you)(?:\ (?:so|very)\ much)?(?:\ for\ [\w\ ]{1,40}(?=[.!]))? | i\ see | (?:oh\ )?(?:dear|goodness)
        | ah | hello\ again ) [,.!]\ (?=\w) | \A dear\ (?:tickler|assistant) ,?\ """: "",
    r",\ (?:if\ (?:you\ would|you\ please|i\ may) | i'?m\ afraid) (?=[,.?!]|\Z)": "",
}
_REWRITES = [(re.compile(formal, re.VERBOSE | re.IGNORECASE), usual) for formal, usual in _PLAIN_FORMS.items()]


def without_formality(text: str) -> str:
    verbatim = _VERBATIM.search(plain(text[:_SEARCHED]))
    end = verbatim.start() if verbatim else _SEARCHED
    words = text[:end]
    for formal, usual in _REWRITES:
        for found in reversed(list(formal.finditer(plain(words)))):
            words = words[: found.start()] + usual + words[found.end() :]
    return words + text[end:]
