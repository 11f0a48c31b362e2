"""Greetings, "please" and final punctuation, which change nothing about a request."""

import re

from tickler.language.phrases.tokens import plain
from tickler.language.sentences.text.formality import without_formality

_OPENING = re.compile(
    r"""[\s\ufeff\u200b]*+
    (?: (?: hey(?:\s++there)? | hi | hello | yo | ok | okay | oh | so | well | um | also | and | actually | oops | sorry
          | thanks(?=[,.!]) | great(?=[,.!]) | good\s++(?:morning|afternoon|evening)(?=[,.!]) | btw
          | (?:morning|evening)(?=!)
          | @?tickler | assistant(?=,) | please | pls | plz | kindly | just | go\s++ahead\s++and
          | (?P<asks> can | could | would | will ) \s++ (?:you|u) (?:\s++possibly)?
          | i (?:'?d|\s++would) \s++ (?:like|love) \s++ (?:for\s++)? you \s++ to
          | i \s++ (?:want|need) \s++ (?:for\s++)? you \s++ to | do\s++me\s++a\s++favou?r(?:\s++and)?
          | (?: it(?:'?d|\s++would)\s++be\s++(?:great|nice|helpful)
              | i(?:'?d|\s++would)\s++(?:really\s++)?(?:love|like|appreciate)\s++it )
            \s++ if (?: \s++ you \s++ (?:could|would) | (?=,?\s++(?:every|each)\b) )
          | (?:is\s++it\s++possible\s++for\s++you|are\s++you\s++able|be\s++able)\s++to
          | i\s++was\s++(?:just\s++)?(?:thinking|wondering|hoping) (?:\s++(?:if\s++)?you\s++could)?
          | would\s++it\s++be\s++ok\s++to
          | (?:is\s++there\s++any\s++way|any\s++chance|do\s++you\s++think) \s++ (?:you|u) \s++ (?:can|could|would)
          | (?:one\s++more|another|last)\s++thing | quick\s++one | while\s++you'?re\s++at\s++it | yeah(?=,?\s++so)
          | right(?=,) | alright | hmm | ugh | whoops | uh | umm+ | hiya
          | like(?=\s++(?:tell|send|give|check)\b) | let'?s\s++see | be\s++a\s++dear\s++and
          | (?:have|get|ask|tell) \s++ (?:the|an|my) \s++ (?:ai\s++)? (?:agent|assistant|ai|bot) (?:\s++to)?
        ) [\s,:!.]++ (?<![.])){0,8}""",
    re.VERBOSE | re.IGNORECASE,
)
# "Remind me to say thanks" keeps its last word: thanks are a courtesy after punctuation, "please" or a time,
# or if nothing in the sentence could pass them on.
_THANKS = (
    r"(?:and\s+)?(?:(?:many\s+)?thanks|thank\ (?:you|u)|thx|ty|tysm|ta|cheers)"
    r"(?:\s+(?:so\ much|very\ much|a\ lot|dear|mate|love|in\ advance))?"
)
_CLOSING = re.compile(
    rf"""(?: [,.!?] \s+ {_THANKS}
          | (?P<kept> [0-9]\ ?[ap]m | [0-9] | day | days | \b(?: please | tomorrow | tonight | morning | evening | night
                    | six | seven | eight | nine | ten | eleven | thirty | o'?clock | [ap]\.m\.
                    | noon | hours? | minutes | mins? | weeks? | months? | daily | hourly | now | done | reminders? ) )
            ,? \s+ (?: {_THANKS} | lol | okay | that'?s\ all | you\ know
                     | (?:is|would\ be)\ (?:fine|good|great|lovely|perfect) | ok(?:ay)?(?=\?)
                     | if\ (?:you\ (?:can|could|would|don'?t\ mind)|possible|that'?s\ ok)
                     | [🙏👍🙂😊]+ )
          | ,\s+(?:ok|okay|will\ you|would\ you|can\ you|tickler)
          | [,.!]?\s+(?: (?:that|it)(?:\ would|'?d)\ be\ (?:great|nice|awesome|helpful|amazing|perfect)
                       | if\ (?:that|it)'?s\ not\ too\ much(?:\ trouble)? | (?<=[,.!]\ ) you(?:'re|\ are)\ the\ best
                       | (?<=[,.!]\ ) (?:much\ appreciated|appreciate\ it) )
          | (?<!\ say)(?<!\ to) [,.]?\s+(?:please|pls|plz) ) [.!?]*\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_THANKS_BETWEEN_SENTENCES = re.compile(r", (?:thanks|thank you|please)(?=[.!] [A-Z])")
_OPENING_QUOTE = re.compile(r"""(?<!\w)["']""")
_BARE_THANKS = re.compile(rf"\s{_THANKS}[.!]*\Z", re.IGNORECASE)
_PASSES_THANKS_ON = re.compile(
    r"""\b(?: say | says | saying | tell | text | send | write | email | message | reply | give | echo )\b(?!\ me\b)
      | \b(?: to | a | the | of | my | about | with | for | word | called )\ (?:many\ )?(?:thank|thx|ty\b|cheers)
      | [/`] | :\s""",
    re.VERBOSE | re.IGNORECASE,
)
_ONLY_THANKS = re.compile(
    rf"(?:(?:ok|okay|great|perfect|cool|nice|awesome)[\s,.!]*+)?(?:{_THANKS})?[\s.!🙏👍🙂😊]*+", re.IGNORECASE
)
_LONGEST_CLOSING = 40
_ANOTHER_SENTENCE = re.compile(r"\n|\. [A-Z]")


def without_courtesy(text: str) -> str:
    text = text.strip()
    if plain(text[:1]) == '"' and plain(text).find('"', 1) in (-1, len(text) - 1):
        text = text[1:].removesuffix('"').removesuffix("”")
    text = without_formality(text)
    between = _THANKS_BETWEEN_SENTENCES.search(text)
    if between and not _PASSES_THANKS_ON.search(text) and not _OPENING_QUOTE.search(plain(text), 0, between.start()):
        text = text[: between.start()] + text[between.end() :]
    opening = _OPENING.match(plain(text))
    text = text[opening.end() if opening else 0 :].rstrip()
    text = text.rstrip(" 🙏👍👌🙌🙂😊😀😁😅✅") or text
    thanks = _BARE_THANKS.search(text, max(0, len(text) - _LONGEST_CLOSING))
    if thanks and not _PASSES_THANKS_ON.search(text):
        text = text[: thanks.start()].rstrip(" ,")
    for _ in range(2):  # "please, thanks"
        if closing := _CLOSING.search(text, max(0, len(text) - _LONGEST_CLOSING)):
            text = text[: closing.end("kept") if closing["kept"] else closing.start()]
    return text.removesuffix("?") if opening and opening["asks"] else text


def is_thanks(text: str) -> bool:
    """Whether the message only acknowledges the last answer."""
    return bool(text.strip(" .!")) and _ONLY_THANKS.fullmatch(text.strip()) is not None


def without_full_stop(text: str) -> str:
    """The stop that ends the sentence is not the job's. One that ends "..." or "cd .." or a longer text is."""
    ends_a_word = len(text) > 1 and (text[-2].isalnum() or text[-2] in "`\"”')")
    one_sentence = not _ANOTHER_SENTENCE.search(text)
    return text[:-1] if text.endswith(".") and ends_a_word and one_sentence else text
