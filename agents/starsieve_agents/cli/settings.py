"""Every option is also an environment variable and a key in a TOML file."""

import tomllib
from pathlib import Path
from typing import Any

import click

CONFIG = "starsieve.config"
RANKS = ("COMMANDLINE", "ENVIRONMENT", "DEFAULT_MAP", "DEFAULT")


def make_configurable(command: click.Command) -> click.Command:
    for key, option in _options(command).items():
        option.envvar = option.envvar or "STARSIEVE_" + key.upper().replace("-", "_")
    command.params.append(config_option())
    for child in getattr(command, "commands", {}).values():
        make_configurable(child)
    return command


def config_option() -> click.Option:
    return click.Option(
        ["--config"],
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        envvar="STARSIEVE_CONFIG",
        is_eager=True,
        expose_value=False,
        callback=_use_config,
        help="A TOML file of options.",
    )


def strongest(*names: str) -> str:
    """Of options that exclude each other, the one given most directly. The earlier name wins a tie."""
    ctx = click.get_current_context()
    return min(names, key=lambda name: RANKS.index(getattr(ctx.get_parameter_source(name), "name", "DEFAULT")))


def _use_config(ctx: click.Context, _: click.Parameter, path: Path | None) -> None:
    named_here = ctx.get_parameter_source("config") is click.core.ParameterSource.COMMANDLINE
    if path is not None and (named_here or CONFIG not in ctx.meta):
        try:
            ctx.meta[CONFIG] = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise click.BadParameter(f"{path} is not TOML: {error}") from None
        _check_keys(ctx.meta[CONFIG], ctx.find_root().command, ctx)
    if CONFIG in ctx.meta:
        given = {key.replace("_", "-"): value for table in _tables(ctx) for key, value in table.items()}
        ctx.default_map = {
            str(option.name): _as_typed(given[key], option)
            for key, option in _options(ctx.command).items()
            if key in given and not isinstance(given[key], dict)
        }


def _as_typed(value: object, option: click.Option) -> str | list[str]:
    """As text, so that click checks it as it would the command line."""
    if option.multiple:
        return [str(item) for item in value] if isinstance(value, list) else [str(value)]
    if isinstance(value, list):
        raise click.BadParameter("it takes one value, but the file gives a list", param=option)
    return str(value)


def _tables(ctx: click.Context) -> list[dict[str, Any]]:
    """The tables that apply to this command, from the top of the file down to its own."""
    if ctx.parent is None:
        return [ctx.meta[CONFIG]]
    above = _tables(ctx.parent)
    own = above[-1].get(str(ctx.info_name))
    return [*above, own if isinstance(own, dict) else {}]


def _check_keys(table: dict[str, Any], command: click.Command, ctx: click.Context) -> None:
    children, known = _children(command, ctx), _keys_below(command, ctx)
    for key, value in table.items():
        if isinstance(value, dict) and key in children:
            _check_keys(value, children[key], ctx)
        elif isinstance(value, dict) or key.replace("_", "-") not in known:
            raise click.BadParameter(f"`{key}` is neither an option nor a command of `{command.name}`")


def _keys_below(command: click.Command, ctx: click.Context) -> set[str]:
    return set(_options(command)).union(*(_keys_below(child, ctx) for child in _children(command, ctx).values()))


def _children(command: click.Command, ctx: click.Context) -> dict[str, click.Command]:
    if not isinstance(command, click.Group):
        return {}
    return {name: child for name in command.list_commands(ctx) if (child := command.get_command(ctx, name))}


def _options(command: click.Command) -> dict[str, click.Option]:
    """By their long names, without the dashes."""
    options = (param for param in command.params if isinstance(param, click.Option) and param.expose_value)
    return {max(option.opts, key=len).lstrip("-"): option for option in options}
