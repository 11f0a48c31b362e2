"""A model's answer that needs several messages, with everything that is hard to deliver."""

import re

SECTION = """\
## Section {n}

The **parser** now returns `Optional[str]`, and the Java side a List<String>. See [the notes](https://a.test/{n}).
@everyone please check <!channel> and <img src=x onerror=alert(1)> before 2*3*4 days pass. 🎉

| Name | Count |
|------|------:|
| row{n}a | {n} |
| row{n}b | 7 |

```java
List<String> names{n} = new ArrayList<>();
```
"""
SECTIONS = 28
LONG_ANSWER = "\n".join(SECTION.format(n=n) for n in range(SECTIONS)).strip()
assert len(LONG_ANSWER) > 9000


def assert_whole_and_readable(shown):
    assert re.findall(r"Section (\d+)", shown) == [str(n) for n in range(SECTIONS)]
    for n in range(SECTIONS):
        assert re.search(rf"row{n}a +\| {n}\n", shown)
        assert f"List<String> names{n} = new ArrayList<>();" in shown
    for kept in ("a List<String>.", "@everyone", "<!channel>", "<img src=x onerror=alert(1)>", "2*3*4", "🎉"):
        assert shown.count(kept) == SECTIONS
    assert not re.search(r"##|\*\*|```|\]\(", shown)
