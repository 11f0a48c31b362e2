"""Removing a model's reasoning and its chat template's tokens, which servers often leave in the answer."""

import re

# Markup inside these is being shown to the reader, so it is left alone.
CODE = r"```.*?```|`[^`\n]++`"

_TAGS = (
    r"(?:\w{1,12}:)?(?:(?:thinking|thoughts?|reasoning)(?:[_-](?:process|content))?|think|reflection|scratch_?pad"
    r"|(?:inner|internal)[_-](?:monologue|thoughts?|reasoning)|chain[_-]of[_-]thought)"
)
# An answer may have a section of one of these names, so they are reasoning only when they come first.
_LEADING_TAGS = "(?:analysis|reason|plan|planning|internal)"
_BRACKETED = "(?:THINK|THINKING|THOUGHT|REASONING)"
_OPEN = (
    rf"<{_TAGS}(?:\s[^<>\n]{{0,80}})?>|(?-i:\[{_BRACKETED}\])|◁think▷|<\|channel>thought|<unused94>"
    rf"|<\|(?:begin_of_thought|START_THINKING|think(?:ing)?)\|>|\A\s*+<{_LEADING_TAGS}>(?=.*</{_LEADING_TAGS}>)"
    r"|\A\s*+<analysis>"
)
_CLOSE = (
    rf"</{_TAGS}\s?>|\[/{_BRACKETED}\]|◁/think▷|<channel\|>|<unused95>"
    r"|<\|(?:end_of_thought|END_THINKING|/think(?:ing)?)\|>"
)
_TAG = re.compile(rf"{CODE}|(?P<open>{_OPEN})|(?P<close>{_CLOSE})", re.DOTALL | re.IGNORECASE)
_INNER_TAG = re.compile(rf"(?P<open>{_OPEN})|(?P<close>{_CLOSE}|</{_LEADING_TAGS}>)", re.IGNORECASE)
_SENTENCE_BEFORE = re.compile(r"(?:[\w,:] [\"'“‘(\[*]*|[\"'“‘(\[])\Z")
_SENTENCE_AFTER = re.compile(r"[\"'”’)\]*]*+(?: [\w(/-]|[.,;:?!])|[\"'”’)\]]")
_ITEM_BEFORE = re.compile(r"\s*+(?:[-*•|]|#++|\d++[.)]) (?:.*[\s\"'“‘(\[*])?\Z")
_ITEM_AFTER = re.compile(r" \w|[ *]*+(?:\||\n(?!\n)|\Z)")
_LINE_CHARACTERS = 300
_FENCED_REASONING = re.compile(rf"\s*+```{_TAGS}\n.*?(?:\n```|\Z)", re.DOTALL)
_BLANK = re.compile(r"[\s\u200b-\u200d\u2060\ufeff]*")

# gpt-oss writes messages in channels, and only `final` is for the user. Some servers drop the tokens between them.
_FINAL_CHANNEL = re.compile(r"<\|channel\|>\s*+final[^<]{0,40}(?:<\|constrain\|>[^<]{0,20})?<\|message\|>")
_BARE_CHANNELS = re.compile(
    r"\s*+analysis(?=[A-Z]|.*?assistantfinal)(?:.*?assistant(?:final|(?=commentary))|.*)", re.DOTALL
)
_OTHER_CHANNEL = re.compile(r"<\|channel\|>\s*+(?:analysis|commentary)\s*+<\|message\|>.*?(?:<\|end\|>|\Z)", re.DOTALL)

_TEMPLATE_TOKEN = re.compile(
    rf"({CODE})|<\|(?:im_start|start)\|>(?:assistant)?|<\|start_header_id\|>assistant<\|end_header_id\|>"
    r"|<\|(?:im_end|eot_id|eom_id|eot|end|return|endoftext|end_of_text|assistant|(?:START|END)_RESPONSE"
    r"|(?:begin|end)_of_(?:solution|box))\|>|<start_of_turn>model|<end_of_turn>|<turn\|>|<eos>"
    r"|<\uff5cend▁of▁sentence\uff5c>",
    re.DOTALL,
)
_ANSWER_TAG = re.compile(r"<(answer|final|final_answer|response|output)>(.*)</\1>", re.DOTALL)


def strip_reasoning(text: str) -> str:
    """What the model meant its reader to see. Empty if it never got past its reasoning."""
    fenced = _FENCED_REASONING.match(text)
    answer = _strip_tagged(_strip_channels(text[fenced.end() :] if fenced else text))
    answer = _TEMPLATE_TOKEN.sub(r"\1", answer).strip()
    if "<s>" not in answer:
        answer = answer.removesuffix("</s>").rstrip()
    wrapped = _ANSWER_TAG.fullmatch(answer)
    if wrapped and not wrapped[2].lstrip().startswith("<"):  # or else it is XML that was asked for
        answer = wrapped[2].strip()
    return "" if _BLANK.fullmatch(answer) else answer


def is_mention(text: str, start: int, end: int) -> bool:
    """Whether the tag at that place is a word of a sentence or of a list's item, as in "it prints <think> tags"."""
    before = text[max(0, start - _LINE_CHARACTERS) : start].rpartition("\n")[2]
    in_sentence = _SENTENCE_AFTER.match(text, end) and _SENTENCE_BEFORE.search(before[-8:])
    return bool(in_sentence or (_ITEM_AFTER.match(text, end) and _ITEM_BEFORE.match(before)))


def _strip_channels(text: str) -> str:
    for final in _FINAL_CHANNEL.finditer(text):
        if not text.endswith("`", 0, final.start()):
            return text[final.end() :]
    if bare := _BARE_CHANNELS.match(text):
        return text[bare.end() :]
    return _OTHER_CHANNEL.sub("", text) if text.lstrip().startswith("<|") else text


def _strip_tagged(text: str) -> str:
    kept: list[str] = []
    kept_to = position = 0
    while tag := _TAG.search(text, position):
        position = tag.end()
        if not tag.lastgroup or is_mention(text, tag.start(), tag.end()):
            continue
        if tag.lastgroup == "open":
            kept.append(text[kept_to : tag.start()])
            position = _end_of_reasoning(text, tag)
        else:  # the chat template opened the tag, so the answer began inside it
            kept.clear()
        kept_to = position
    return "".join([*kept, text[kept_to:]])


def _end_of_reasoning(text: str, opening: re.Match[str]) -> int:
    """Reasoning may hold other reasoning tags. If it never closes, it takes the rest of the text."""
    depth = 1
    for tag in _INNER_TAG.finditer(text, opening.end()):
        if tag.lastgroup == "close":
            depth -= 1
            if depth == 0 or tag[0].replace("/", "") == opening[0].strip():
                return tag.end()
        elif not is_mention(text, tag.start(), tag.end()):
            depth += 1
    return len(text)
