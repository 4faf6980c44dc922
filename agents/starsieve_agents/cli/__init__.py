"""The `starsieve` command, with its clients and its output."""

import gc
import pkgutil
from importlib import import_module
from typing import Any

import click

from starsieve.errors import StarsieveError
from starsieve_agents.cli import commands
from starsieve_agents.cli.settings import config_option, make_configurable
from starsieve_agents.connections.secret import redact

# A trailing underscore frees a module from Python's keywords: `import_`.
MODULES = {
    module.name.rstrip("_").replace("_", "-"): f"{commands.__name__}.{module.name}"
    for module in pkgutil.iter_modules(commands.__path__)
}


class Commands(click.Group):
    """Loads a command when it is asked for, and shows expected errors as one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in MODULES and cmd_name not in self.commands:
            self.add_command(make_configurable(import_module(MODULES[cmd_name]).command), cmd_name)
        return self.commands.get(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except (StarsieveError, OSError) as error:
            raise click.ClickException(redact(str(error))) from None


@click.group(
    "starsieve",
    cls=Commands,
    params=[config_option()],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 120},
)
@click.version_option(package_name="starsieve")
def main() -> None:
    """Pick, from a flood of documents, the few that each reader cares about.

    Every option is also an environment variable (--kafka is STARSIEVE_KAFKA) and a key in the --config file.
    """
    gc.set_threshold(50_000, 20, 100)  # imports and batches make many objects without cycles
