"""Greetings, "please" and final punctuation, which change nothing about a request."""

import re

from tickler.language.phrases.tokens import plain

_OPENING = re.compile(
    r"""[\s\ufeff\u200b]*+
    (?: (?: hey(?:\s++there)? | hi | hello | yo | ok | okay | oh | so | well | um | also | and | actually | oops | sorry
          | thanks(?=[,.!]) | great(?=[,.!]) | good\s++(?:morning|afternoon|evening)(?=[,.!]) | btw
          | @?tickler | assistant(?=,) | please | pls | plz | kindly | just | go\s++ahead\s++and
          | (?P<asks> can | could | would | will ) \s++ (?:you|u) (?:\s++possibly)?
          | i (?:'?d|\s++would) \s++ (?:like|love) \s++ (?:for\s++)? you \s++ to
          | i \s++ (?:want|need) \s++ (?:for\s++)? you \s++ to | do\s++me\s++a\s++favou?r(?:\s++and)?
        ) [\s,:!.]++ (?<![.])){0,6}""",
    re.VERBOSE | re.IGNORECASE,
)
# "Remind me to say thanks" keeps its last word: thanks are a courtesy only after punctuation, "please" or a time.
_CLOSING = re.compile(
    r"""(?: (?:[,.!?]|(?<=[0-9][ap]m)|(?<=[0-9]\ [ap]m)|(?<=please)|(?<=tomorrow)|(?<=today)|(?<=tonight))
            \s+ (?:thanks|thank\ you|thx|ty|cheers)
          | ,\s+(?:ok|okay|will\ you|would\ you|can\ you|tickler)
          | (?<!\ say)(?<!\ to) [,.]?\s+(?:please|pls|plz) ) [.!?]*\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_CLOSING = 24
_ANOTHER_SENTENCE = re.compile(r"\n|\. [A-Z]")


def without_courtesy(text: str) -> str:
    text = text.strip()
    if plain(text[:1]) == '"' and plain(text).find('"', 1) in (-1, len(text) - 1):
        text = text[1:].removesuffix('"').removesuffix("”")
    opening = _OPENING.match(plain(text))
    text = text[opening.end() if opening else 0 :].rstrip()
    for _ in range(2):  # "please, thanks"
        if closing := _CLOSING.search(text, max(0, len(text) - _LONGEST_CLOSING)):
            text = text[: closing.start()]
    return text.removesuffix("?") if opening and opening["asks"] else text


def without_full_stop(text: str) -> str:
    """The stop that ends the sentence is not the job's. One that ends "..." or "cd .." or a longer text is."""
    ends_a_word = len(text) > 1 and (text[-2].isalnum() or text[-2] in "`\"”')")
    one_sentence = not _ANOTHER_SENTENCE.search(text)
    return text[:-1] if text.endswith(".") and ends_a_word and one_sentence else text
