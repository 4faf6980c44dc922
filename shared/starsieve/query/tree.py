"""A condition as a tree. Its leaves, the atoms, are what a page has or lacks; profiles share equal atoms."""

from collections.abc import Callable, Hashable, Iterable, Iterator

from msgspec import Struct


class Words(Struct, frozen=True, gc=False):
    """A word, a name or a phrase, which may hold wildcards."""

    text: str
    inflected: bool = False
    exact: bool = False
    in_title: bool = False


class Indicator(Struct, frozen=True, gc=False):
    """A domain, a URL, an e-mail address or a range of IP addresses. Any of its keys will do."""

    text: str
    keys: tuple[str | tuple[int, int], ...]
    in_title: bool = False


class Near(Struct, frozen=True, gc=False):
    left: tuple[Words | Indicator, ...]
    right: tuple[Words | Indicator, ...]
    distance: int


class Value(Struct, frozen=True, gc=False):
    """A field has this value. Any of its keys will do."""

    path: str
    text: str
    keys: tuple[Hashable, ...]


class Between(Struct, frozen=True, gc=False):
    path: str
    low: float
    high: float


class AllOf(Struct, frozen=True, gc=False):
    parts: tuple["Node", ...]


class AnyOf(Struct, frozen=True, gc=False):
    parts: tuple["Node", ...]


class Not(Struct, frozen=True, gc=False):
    part: "Node"


Atom = Words | Indicator | Near | Value | Between
Node = Atom | AllOf | AnyOf | Not


def joined(kind: type[AllOf | AnyOf], parts: Iterable[Node]) -> Node:
    """Without needless levels."""
    flat: list[Node] = []
    for part in parts:
        flat += part.parts if isinstance(part, kind) else (part,)
    return flat[0] if len(flat) == 1 else kind(tuple(flat))


def atoms_of(node: Node) -> Iterator[Atom]:
    if isinstance(node, AllOf | AnyOf | Not):
        for part in [node.part] if isinstance(node, Not) else node.parts:
            yield from atoms_of(part)
    else:
        yield node


def asked_for(node: Node, wanted: bool = True) -> Iterator[Words | Indicator]:
    """The words, phrases and indicators whose presence speaks for a match."""
    if isinstance(node, Words | Indicator):
        if wanted:
            yield node
    elif isinstance(node, AllOf | AnyOf):
        for part in node.parts:
            yield from asked_for(part, wanted)
    elif isinstance(node, Not):
        yield from asked_for(node.part, not wanted)
    elif isinstance(node, Near) and wanted:
        yield from node.left + node.right


def triggers(node: Node, wanted: bool = True, usable: Callable[[Atom], bool] = bool) -> list[Atom] | None:
    """Usable atoms of which every match has one, chosen to be rare. None if a page can match without any."""
    if isinstance(node, Not):
        return triggers(node.part, not wanted, usable)
    if not isinstance(node, AllOf | AnyOf):
        return [node] if wanted and usable(node) else None
    choices = [atoms for part in node.parts if (atoms := triggers(part, wanted, usable)) is not None]
    if isinstance(node, AllOf) == wanted:
        return min(choices, key=_commonness, default=None)
    return [atom for atoms in choices for atom in atoms] if len(choices) == len(node.parts) else None


def given_any(node: Node, atoms: list[Atom]) -> Node:
    """What is left to check of a page that is known to have one of the atoms."""
    known = joined(AnyOf, atoms)
    return joined(AllOf, [part for part in (node.parts if isinstance(node, AllOf) else [node]) if part != known])


def _commonness(atoms: list[Atom]) -> float:
    """A guess at the share of pages that have one of them: short words and values of fields are common."""
    share = 0.0
    for atom in atoms:
        share += (
            1 / min(len(atom.text), 8) ** 2 if isinstance(atom, Words) else 0.5 if isinstance(atom, Value) else 0.01
        )
    return share
