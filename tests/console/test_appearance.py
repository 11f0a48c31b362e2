"""Accessibility and small screens."""

from importlib.resources import files
from itertools import combinations

from playwright.sync_api import expect

from tests.console.samples import fill_session

AXE = (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8")
# axe-core waits on timers, and the page's are stopped. It is given a timer that fires at once.
RUN_AXE = """async (rules) => {
    const stopped = window.setTimeout;
    window.setTimeout = (work, wait) => wait || queueMicrotask(work);
    const options = { resultTypes: ["violations"], preload: false, ...(rules && { runOnly: rules }) };
    const shown = document.querySelector("dialog[open]") ?? document.querySelector("#settings:not([hidden])");
    const { violations } = await axe.run({ include: shown ?? document.documentElement, exclude: "datalist" }, options);
    window.setTimeout = stopped;
    return violations.filter((each) => ["serious", "critical"].includes(each.impact))
        .flatMap((each) => each.nodes.map((node) => `${node.target}: ${node.failureSummary}`));
}"""


def serious_violations(console):
    """Of every rule in light, and in dark of those that depend on colour."""
    found = []
    for scheme, rules in (("dark", ["color-contrast", "link-in-text-block"]), ("light", None)):
        console.page.emulate_media(color_scheme=scheme)
        found += console.page.evaluate(RUN_AXE, rules)
    return found


def overlap(one, other):
    sides = (("x", "width"), ("y", "height"))
    return all(one[at] < other[at] + other[size] and other[at] < one[at] + one[size] for at, size in sides)


def test_axe_finds_nothing_serious_and_a_phone_has_separate_targets(console, world, api, model, receiver):
    fill_session(world, api, model, receiver)
    page = console.page
    page.set_viewport_size({"width": 1280, "height": 1400})
    console.open()
    page.evaluate(AXE)

    console.box.fill("Every Monday at 9am, plan my week")
    console.enter()
    expect(console.reading).to_contain_text("Not saved yet")
    found = serious_violations(console)
    console.press("Read it all")
    expect(console.dialog.get_by_role("table")).to_be_visible()
    found += serious_violations(console)
    console.close_dialog()
    console.task("reviews").get_by_role("heading").get_by_role("button").click()
    expect(console.dialog).to_contain_text("Its last result")
    found += serious_violations(console)
    console.close_dialog()
    console.press("Edit", console.task("reviews"))
    console.dialog.get_by_text("Options").click()
    found += serious_violations(console)
    console.close_dialog()

    for width in (360, 320):
        page.set_viewport_size({"width": width, "height": 640})
        for name in ("Inbox", "Week", "Tasks"):
            page.get_by_role("navigation").get_by_role("button", name=name).click()
            expect(page.locator(f"#{name.lower()}")).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") == width
        row = console.task("reviews")
        targets = [each.bounding_box() for each in row.locator(".mark:last-child, .controls button").all()]
        assert len(targets) == 5
        assert not any(overlap(*pair) for pair in combinations(targets, 2))

    for section in ("Session", "Channels", "Usage"):
        console.visit_settings(section)
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        found += serious_violations(console)
    assert found == []
