"""The arguments and options by which a command is given profiles."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from starsieve.messages import Profile

PROFILE_FIELDS = ("keywords", "query", "languages", "examples", "must", "must_not", "always", "favour")
ACCESS_FIELDS = ("owner", "shared_with")


def profile_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Hands the command `profiles`: those in the named files, or the one that the options describe."""

    @click.argument("names", metavar="FILE... | ID", nargs=-1)
    @click.option("--keywords", help="What the reader wants, in free text.")
    @click.option("--query", help="A Boolean query that every delivery must meet.")
    @click.option("--language", "languages", metavar="CODE", multiple=True, help="Only this language. Repeatable.")
    @click.option(
        "--examples", type=click.Path(exists=True, path_type=Path), help="A file or folder of relevant documents."
    )
    @click.option("--must", metavar="PHRASE", multiple=True, help="Required in every delivery. Repeatable.")
    @click.option("--must-not", metavar="PHRASE", multiple=True, help="Rejects a document. Repeatable.")
    @click.option("--always", metavar="PHRASE", multiple=True, help="Delivers a document. Repeatable.")
    @click.option("--favour", type=click.Choice(("precision", "balanced", "recall")), help="Fewer deliveries, or more.")
    @click.option("--owner", metavar="NAME", help="Whose profile it is. Only an admin may name another.")
    @click.option("--share", "shared_with", metavar="NAME", multiple=True, help="Who else reads it. Repeatable.")
    @click.option("--backfill", is_flag=True, help="On saving, also deliver from recent traffic.")
    @wraps(command)
    def with_profiles(*arguments: Any, names: tuple[str, ...], backfill: bool, **values: Any) -> Any:
        from msgspec.structs import replace

        from starsieve_agents.cli.input_options import read_all
        from starsieve_agents.sources.files.profiles import as_profile, read_profiles

        fields = {name: value for name in PROFILE_FIELDS if (value := values.pop(name))}
        access = {name: value for name in ACCESS_FIELDS if (value := values.pop(name))}
        if not fields and names and all(name == "-" or Path(name).exists() for name in names):
            profiles = read_profiles(*map(Path, names))
        elif fields and len(names) <= 1 and not any(Path(name).suffix and Path(name).is_file() for name in names):
            if "examples" in fields:
                fields["examples"] = [record.fields for record in read_all(fields["examples"])]
            if not names and click.get_current_context().info_name != "preview":
                raise click.UsageError("give the profile an id")
            profiles = [as_profile({"id": names[0] if names else "preview", **fields})]
        else:
            raise click.UsageError(
                "give files of profiles that exist, or one id with --keywords, --query, --examples or --always"
            )
        show_notes(profiles)
        changes = access | ({"backfill": True} if backfill else {})
        return command(*arguments, profiles=[replace(one, **changes) for one in profiles], **values)

    return with_profiles


def show_notes(profiles: Sequence["Profile"]) -> None:
    """Say how a profile was read, where that may surprise."""
    from starsieve.query.conditions import compile_conditions
    from starsieve_agents.cli.output.progress import note

    for profile in profiles:
        for sentence in compile_conditions(profile).notes:
            note(f"{profile.id}: {sentence}")
