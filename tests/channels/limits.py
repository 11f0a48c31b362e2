"""What Telegram and Slack document of a message. Each check returns the service's complaint, or None."""

from itertools import combinations

from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import ActionsBlock, Block, RichTextBlock

STYLES = {"bold", "italic", "strikethrough"}


def utf16_units(text):
    return len(text.encode("utf-16-le")) // 2


def entity_text(text, entity):
    return text.encode("utf-16-le")[2 * entity["offset"] : 2 * (entity["offset"] + entity["length"])].decode(
        "utf-16-le"
    )


def check_telegram_message(payload):
    text, entities = payload.get("text", ""), payload.get("entities", [])
    if not text.strip():
        return "message text is empty"
    if utf16_units(text) > 4096:
        return "message is too long"
    if "parse_mode" in payload or len(entities) > 100:
        return "can't parse entities"
    for key in (key for row in payload.get("reply_markup", {}).get("inline_keyboard", []) for key in row):
        if not key["text"] or not 1 <= len(key["callback_data"].encode()) <= 64:
            return "BUTTON_DATA_INVALID"
    for entity in entities:
        if entity["length"] < 1 or entity["offset"] + entity["length"] > utf16_units(text):
            return "entity is out of bounds"
        entity_text(text, entity)  # raises if it starts or ends inside a character
        if entity["type"] == "text_link" and not entity["url"].lower().startswith(("http://", "https://")):
            return "unsupported URL protocol"
    return next(filter(None, (_check_overlap(*pair) for pair in combinations(entities, 2))), None)


def _check_overlap(one, other):
    (start, end), (other_start, other_end) = (
        (each["offset"], each["offset"] + each["length"]) for each in (one, other)
    )
    if end <= other_start or other_end <= start:
        return None
    types = {one["type"], other["type"]}
    is_nested = (start - other_start) * (end - other_end) <= 0
    return None if is_nested and types & STYLES and not types & {"pre", "code"} else "entities overlap"


def check_slack_message(payload):
    blocks = payload.get("blocks", [])
    if not payload.get("text", "").strip():
        return "no_text"
    if len(payload["text"]) > 4000:
        return "msg_too_long"
    try:
        parsed = Block.parse_all(blocks)
        for block in parsed:
            assert isinstance(block, RichTextBlock | ActionsBlock)
            assert block.to_dict()["elements"]  # slack_sdk checks its limits here
        assert len(blocks) <= 50
        for element in slack_elements(blocks):
            assert element["type"] in ("text", "link")
            assert element["text"]
            assert set(element.get("style", ())) <= {"bold", "italic", "strike", "code"}
        action_ids = [button["action_id"] for button in slack_buttons(blocks)]
        assert len(set(action_ids)) == len(action_ids)
    except (AssertionError, SlackObjectFormationError):
        return "invalid_blocks"
    return None


def slack_containers(blocks):
    return [container for block in blocks if block["type"] == "rich_text" for container in block["elements"]]


def slack_elements(blocks):
    return [element for container in slack_containers(blocks) for element in container["elements"]]


def slack_buttons(blocks):
    return [button for block in blocks if block["type"] == "actions" for button in block["elements"]]


def slack_text(blocks):
    return "\n".join("".join(each["text"] for each in container["elements"]) for container in slack_containers(blocks))
