"""Bad input that a command reports and passes over."""

from starsieve_agents.cli.output.progress import counted, note

SHOWN = 1000  # beyond this, the cause is the same mistake again


class Problems:
    def __init__(self) -> None:
        self.count = 0

    def report(self, place: str, cause: str) -> None:
        self.count += 1
        if self.count <= SHOWN:
            note(f"{place}: {cause}")

    def summary(self) -> str:
        shown = f" (the first {SHOWN:,} are shown)" if self.count > SHOWN else ""
        return f"{counted(self.count, 'record')} could not be used{shown}"
