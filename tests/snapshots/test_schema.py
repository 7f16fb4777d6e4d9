"""Every attribute of the engine's classes is either in the schema, or listed as not being state."""

import ast
from importlib import import_module
from pathlib import Path

import sojourn
from sojourn.compiled import sources
from sojourn.snapshots import codecs, tables

PACKAGE = Path(sojourn.__file__).parent
LISTED = Path(__file__).with_name("not_state.txt")


def groups_in(thing):
    if isinstance(thing, codecs.Group):
        yield thing
    if isinstance(thing, codecs.Group | codecs.Field | codecs.Codec | dict | tuple):
        inner = (
            thing if isinstance(thing, tuple) else thing.values() if isinstance(thing, dict) else vars(thing).values()
        )
        for one in inner:
            yield from groups_in(one)


def saved_attributes(cls):
    """Those that the schema has for the class, or for one that extends it."""
    groups = [group for group in GROUPS if issubclass(group.cls, cls)]
    fields = [field for group in groups for field in group.fields.values()]
    return {name for one in fields for name in (one.path if isinstance(one, codecs.Part) else one.covers).split()}


def unsaved_attributes():
    """By class. Python processes are left out, since they cannot be saved at all."""
    found = {}
    for path in sources(PACKAGE):
        name = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        for node in [] if name.startswith("processes") else ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef):
                cls = getattr(import_module(f"sojourn.{name}"), node.name)
                own = {
                    one.attr
                    for one in ast.walk(node)
                    if isinstance(one, ast.Attribute)
                    and isinstance(one.ctx, ast.Store)
                    and ast.unparse(one.value) == "self"
                }
                inherited = [base for base in cls.__mro__[1:] if base.__module__.startswith("sojourn")]
                found[cls] = (f"{name}.{node.name}", own, inherited)
    return {
        name: rest
        for cls, (name, own, bases) in found.items()
        if (rest := own.difference(saved_attributes(cls), *(found[base][1] for base in bases if base in found)))
    }


GROUPS = list(groups_in(tables.KINDS))


def test_every_attribute_is_saved_or_said_not_to_be_state():
    lines = [line.partition("#")[0].partition(":") for line in LISTED.read_text("utf-8").splitlines()]
    listed = {name: set(attributes.split()) for name, _, attributes in lines if name}
    undecided = {
        name: sorted(rest) for name, own in unsaved_attributes().items() if (rest := own - listed.get(name, set()))
    }
    assert not undecided, f"add these to src/sojourn/snapshots/kinds if a run changes them, or else to {LISTED.name}"


def test_every_component_and_event_has_a_kind():
    from sojourn.engine.component import Component
    from sojourn.engine.events import Event

    def leaves(cls):
        below = [one for one in cls.__subclasses__() if not one.__module__.startswith(("sojourn.processes", "test"))]
        return {leaf for one in below for leaf in leaves(one)} if below else {cls}

    unsaved_attributes()
    without = {cls.__name__ for cls in leaves(Component) | leaves(Event) if cls not in tables.BY_CLASS}
    # Python's callback, and a belt's stretch, which is saved as a part of its entry.
    assert without == {"Call", "Stretch"}
