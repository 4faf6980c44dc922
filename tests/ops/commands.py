"""Runs a command in this process, which is quicker than a new one."""

import json

from click.testing import CliRunner

from starsieve_agents.cli import main


def invoke(*arguments, stdin=None, **variables):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, env=variables, catch_exceptions=False)


def rows(*arguments, **options):
    """What a command that must succeed prints."""
    result = invoke(*arguments, **options)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def failure(*arguments, **options):
    """The one line with which a command must fail."""
    result = invoke(*arguments, **options)
    assert result.exit_code == 1 and len(result.stderr.splitlines()) == 1, result.output
    return result.stderr
