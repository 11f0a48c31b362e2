"""Reasoning, tool calls written as text, and the silence marker, as each family of models writes them."""

import pytest

from tickler.text.reasoning import strip_reasoning
from tickler.text.silence import is_silent
from tickler_runner.model.written_calls import Markup, find_markup

SCHEMAS = {"fetch": {"properties": {"url": {"type": "string"}, "offset": {"type": "integer"}}}}
URL = "http://127.0.0.1:9/a?b=1"
ARGUMENTS = f'{{"url": "{URL}"}}'
CALL = f'{{"name": "fetch", "arguments": {ARGUMENTS}}}'
FETCH = ("fetch", {"url": URL})

WRITTEN = {
    "Qwen": f"<tool_call>\n{CALL}\n</tool_call>",
    "Qwen, unclosed": f"<tool_call>{CALL}",
    "Qwen, no opening tag": f"{CALL}\n</tool_call>",
    "Qwen2.5-Coder": f"<tools>\n{CALL}\n</tools>",
    "Qwen3-Coder": f"<tool_call>\n<function=fetch>\n<parameter=url>\n{URL}\n</parameter>\n</function>\n</tool_call>",
    "GLM": f"<tool_call>fetch\n<arg_key>url</arg_key>\n<arg_value>{URL}</arg_value>\n</tool_call>",
    "DeepSeek V3": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>fetch\n"
    f"```json\n{ARGUMENTS}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    "DeepSeek V3.1": f"<｜tool▁call▁begin｜>fetch<｜tool▁sep｜>{ARGUMENTS}<｜tool▁call▁end｜>",
    "DeepSeek DSML": '<｜DSML｜tool_calls>\n<｜DSML｜invoke name="fetch">\n'
    f'<｜DSML｜parameter name="url" string="true">{URL}</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>',
    "Kimi": "<|tool_calls_section_begin|><|tool_call_begin|>functions.fetch:0<|tool_call_argument_begin|>"
    f"{ARGUMENTS}<|tool_call_end|><|tool_calls_section_end|>",
    "MiniMax": f'<minimax:tool_call><invoke name="fetch"><parameter name="url">{URL}</parameter></invoke>',
    "Llama, JSON": f'<|python_tag|>{{"type": "function", "name": "fetch", "parameters": {ARGUMENTS}}}<|eom_id|>',
    "Llama, bare": f'{{"name": "fetch", "parameters": {ARGUMENTS}}}',
    "Llama, function tag": f"<function=fetch>{ARGUMENTS}</function>",
    "Llama, Python": f'[fetch(url="{URL}")]',
    "Mistral, list": f"[TOOL_CALLS] [{CALL}]",
    "Mistral, ARGS": f"[TOOL_CALLS]fetch[ARGS]{ARGUMENTS}",
    "Mistral, name only": f"[TOOL_CALLS]fetch{ARGUMENTS}",
    "gpt-oss": "<|channel|>analysis<|message|>Need it.<|end|><|start|>assistant<|channel|>commentary "
    f"to=functions.fetch <|constrain|>json<|message|>{ARGUMENTS}<|call|>",
    "gpt-oss, no tokens": f"analysisNeed it.assistantcommentary to=functions.fetch json{ARGUMENTS}",
    "Gemma 3": f"```tool_code\nprint(default_api.fetch('{URL}'))\n```",
    "Gemma 4": f'<|tool_call>call:fetch{{url:<|"|>{URL}<|"|>}}<tool_call|>',
    "FunctionGemma": f"<start_function_call>call:fetch{{url:<escape>{URL}<escape>}}<end_function_call>",
    "InternLM": f"<|action_start|><|plugin|>{CALL}<|action_end|>",
    "ReAct": f"Action: fetch\nAction Input: {ARGUMENTS}",
    "tag with an id": f'<tool_call id="1">{CALL}</tool_call>',
    "a whole message, as a string": f'{{"tool_calls": [{{"function": {CALL}}}]}}',
    "fenced JSON": f"```json\n{CALL}\n```",
    "fenced tags": f"```xml\n<tool_call>{CALL}</tool_call>\n```",
    "arguments as a string": '{"function": {"name": "fetch", "arguments": "{\\"url\\": \\"' + URL + '\\"}"}}',
}


def read(text):
    return find_markup(strip_reasoning(text), SCHEMAS)


@pytest.mark.parametrize("family", WRITTEN)
def test_a_written_call_is_read(family):
    assert read(WRITTEN[family]) == Markup("", [FETCH])


@pytest.mark.parametrize("family", [name for name in WRITTEN if "string" not in name])
def test_half_a_call_is_markup_and_no_call(family):
    text = WRITTEN[family]
    assert read(text[: text.index(URL) + 10]).calls == []


def test_words_may_come_before_several_calls():
    assert read(f"Let me look.\n{WRITTEN['Qwen']}\n{WRITTEN['Qwen']}") == Markup("Let me look.", [FETCH, FETCH])
    assert read(f"I will call it:\n```json\n{CALL}\n```") == Markup("I will call it:", [FETCH])
    assert read(f"Calling.\n{WRITTEN['Llama, Python']}") == Markup("Calling.", [FETCH])


def test_a_result_that_the_model_made_up_is_no_answer():
    assert read('<tool_response>{"name": "Ada"}</tool_response>') == Markup("", [])


def test_a_tag_of_the_tools_own_name_is_no_answer():
    assert read(f"<fetch><url>{URL}</url></fetch>") == Markup("", [])


def test_unquoted_values_take_their_type_from_the_schema():
    text = "<function=fetch><parameter=url>7</parameter><parameter=offset>7</parameter></function>"
    assert read(text).calls == [("fetch", {"url": "7", "offset": 7})]


def test_a_call_in_the_middle_of_prose_is_neither_run_nor_an_answer():
    assert read(f"The page says:\n{WRITTEN['Qwen']}\nThat looks odd.").calls == []


@pytest.mark.parametrize(
    "text",
    [
        "Qwen wraps calls in <tool_call> tags.",
        f"Write `<tool_call>{CALL}</tool_call>` to call it.",
        f"The format:\n```xml\n<tool_call>{CALL}</tool_call>\n```\nThat is all.",
        f"The page says:\n> <tool_call>{CALL}</tool_call>",
        '{"name": "Ada", "parameters": {"age": 36}}',
        '{"name": "fetch", "stars": 3}',
        'print("hello")',
        "Use fetch(url) for that.",
        "[]",
        "42",
        "It prints <think> and </think> around its reasoning.",
        "Close `<think>` with `</think>`.\n```\n<think>kept</think>\n```",
        "analysis of the logs shows no errors",
        "Was <s>$99</s>",
        "<tool>hammer</tool>",
        "<response><status>ok</status></response>",
        "Today:\n<plan>Rest.</plan>",
    ],
)
def test_an_answer_that_only_looks_like_markup_is_unchanged(text):
    assert (strip_reasoning(text), read(text)) == (text, None)


@pytest.mark.parametrize(
    "text",
    [
        "<think>\nHm.\n</think>\n\nGreen.",
        "<thinking>Hm. ```</thinking>Green.",
        "<THINKING>One.</THINKING><reasoning>Two.</reasoning>Green.",
        "<thinking>One <reflection>two</reflection> three.</thinking>Green.",
        "Okay, the user wants the status.\n</think>\n\nGreen.",
        "Green.\n<think>Was that right",
        "[THINK]Hm.[/THINK]Green.</s>",
        "◁think▷Hm.◁/think▷Green.",
        "<seed:think>Hm.</seed:think>Green.",
        "<|channel>thought\nHm.<channel|>Green.<turn|>",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Green.<|return|>",
        "analysisWe need the status.assistantfinalGreen.",
        "<analysis>Hm.</analysis>\n<answer>Green.</answer>",
        "Green.<|im_end|>",
        *(f"<{tag}>Hm.</{tag}>Green." for tag in ("thought_process", "chain_of_thought", "reasoning_content", "plan")),
        "[THINKING]Hm.[/THINKING]Green.",
        "```thinking\nHm.\n```\nGreen.",
        "<thinking>Hm.</thinking><output>Green.</output>",
        "Steps:\n1. Look </think>\n\nGreen.",
    ],
)
def test_reasoning_is_removed(text):
    assert strip_reasoning(text) == "Green."


@pytest.mark.parametrize(
    "text", ["<think>I should", "<|channel|>analysis<|message|>I should", "<think></think>", "\u200b"]
)
def test_reasoning_alone_leaves_nothing(text):
    assert strip_reasoning(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        *["[SILENT]", "SILENT", "**[SILENT]**", "[SILENT", "SILENT]", "`[silent]`", '"[SILENT]".', "\\[SILENT\\]"],
        *["[ SILENT ]", "<SILENT/>", "【SILENT】", "Silent.", "```text\n[SILENT]\n```", "\ufeff> _[SILENT]_\r\n\r\n"],
        *["[SILENT] 🤫", "\\boxed{[SILENT]}", "<b>[SILENT]</b>", "[SILENT]。"],
        *["Nothing changed.\n\n[SILENT]", "Nothing changed.\n**SILENT**"],
    ],
)
def test_the_marker_counts_however_it_is_decorated(text):
    assert is_silent(text)


@pytest.mark.parametrize(
    "text",
    [
        *["", "Disk full, so not [SILENT] today", "The alarm is SILENT", "[SILENT] mode is on", "SILENT?", "silently"],
        *["[SILENT]\nThe disk is full.", "The night was\nsilent.", "Anagrams:\n- LISTEN\n- SILENT"],
    ],
)
def test_the_marker_does_not_count_elsewhere(text):
    assert not is_silent(text)


@pytest.mark.parametrize("tag", ["<think>", "</think>", "<tool_call>", "[THINK]"])
@pytest.mark.parametrize(
    "line",
    [
        "1. {} tags are harmful",
        "1. Fix parsing of {}",
        "- [Strip {} Tags](http://a.test)",
        'PR: "{}" leaks',
        "Bug: {} is lost",
    ],
)
def test_a_headline_that_names_a_tag_loses_nothing(tag, line):
    text = f"Today:\n{line.format(tag)}\n2. Another story"
    assert (strip_reasoning(text), read(text)) == (text, None)
