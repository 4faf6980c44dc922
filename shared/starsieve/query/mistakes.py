"""How a mistake in a query or a condition is reported."""

from starsieve.errors import InvalidInput

CONTEXT = 30  # characters quoted on each side of a mistake


class Mistake(Exception):
    """Raised where the field and its text are not known. `position` counts characters from 0."""

    def __init__(self, problem: str, hint: str, position: int = 0) -> None:
        super().__init__(problem, hint, position)
        self.problem, self.hint, self.position = problem, hint, position


class InvalidCondition(InvalidInput):
    """`field` is such as `query` or `must_not[2]`, and `position` counts its characters from 0."""

    field: str
    position: int
    hint: str


def invalid(field: str, text: str, mistake: Mistake) -> InvalidCondition:
    at = mistake.position
    first, last = max(at - CONTEXT, 0), at + CONTEXT
    excerpt = f"{'…' * (first > 0)}{text[first:at]}▶{text[at:last]}{'…' * (last < len(text))}"
    place = f", at character {at + 1} ({' '.join(excerpt.split())})" if text else ""
    error = InvalidCondition(f"`{field}`{place}: {mistake.problem}. Hint: {mistake.hint}.")
    error.field, error.position, error.hint = field, at, mistake.hint
    return error
