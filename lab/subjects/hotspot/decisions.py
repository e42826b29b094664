"""What C2 decided in one compilation: what it inlined, where it trapped, and what it need not allocate."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lab.subjects.hotspot.names import is_hidden, unescaped


def of_task(task: Element) -> list[str]:
    """In the order of parsing. A callee's are indented under its call."""
    classes = {it.get("id"): unescaped(it.get("name", "")) for it in task.iter("klass")}
    names = {key: name.rpartition("/")[0] if is_hidden(name) else name for key, name in classes.items()}
    for method in task.iter("method"):
        names[method.get("id")] = f"{names.get(method.get('holder'))}.{unescaped(method.get('name', ''))}"
    events = list(task)
    # After a failure, C2 starts again with fewer optimizations.
    start = max(
        (at + 1 for at, it in enumerate(events) if next(it.iter("failure"), None) is not None), default=0
    )
    return [*_decisions(events[start:], names, -1)]


def _decisions(events: list[Element], names: dict[str | None, str], depth: int) -> Iterator[str]:
    indent, bci, callee = "  " * depth, "", ""
    for event in events:
        match event.tag:
            case "bc":
                bci = event.get("bci", "")
            case "call":
                callee = names.get(event.get("method"), "")
            case "inline_success":
                yield f"{indent}@{bci} inlines {callee}"
            case "inline_fail":
                yield f"{indent}@{bci} calls {callee}: {event.get('reason')}"
            case "intrinsic":
                yield f"{indent}@{bci} uses the intrinsic {event.get('id')}"
            case "uncommon_trap":
                yield f"{indent}@{event.get('bci', bci)} traps: {event.get('comment') or event.get('reason')}"
            case "eliminate_allocation":
                places = (f"{names.get(it.get('method'))}@{it.get('bci')}" for it in event.iter("jvms"))
                yield f"does not allocate {names.get(event.get('type'))} at {', from '.join(places)}"
            case tag:
                yield from _decisions(list(event), names, depth + (tag == "parse"))
