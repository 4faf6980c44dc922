import json
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from starsieve_agents.cli import MODULES, main


@pytest.fixture
def options_of(tmp_path, monkeypatch):
    """Runs `serve` up to the point where its options are known."""
    monkeypatch.chdir(tmp_path)
    serve = main.get_command(None, "serve")
    monkeypatch.setattr(serve, "callback", lambda **values: click.echo(json.dumps(values, default=str)))

    def options_of(config, *arguments, **variables):
        (tmp_path / "s.toml").write_text(config)
        result = CliRunner().invoke(main, arguments, env=variables)
        return json.loads(result.output) if result.exit_code == 0 else result.output

    return options_of


def test_the_command_line_outranks_the_environment_and_that_the_file(options_of):
    config = 'port = 1\nhistory_mb = 1\nfeedback-wait = 1\ndata = "top"\nkafka = "b:1"\n[serve]\ndata = "own"'
    variables = {"STARSIEVE_PORT": "2", "STARSIEVE_HISTORY_MB": "2"}
    values = options_of(config, "serve", "--config", "s.toml", "--port", "3", **variables)
    assert [values[name] for name in ("port", "history_mb", "feedback_wait", "data")] == [3, 2, 1, "own"]


def test_the_file_may_be_named_first_or_in_the_environment(options_of):
    assert options_of('map = "text=a"', "--config", "s.toml", "serve")["mapping"] == ["text=a"]
    assert options_of('map = ["text=a", "id=b"]', "serve", STARSIEVE_CONFIG="s.toml")["mapping"] == ["text=a", "id=b"]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("prot = 1", "`prot` is neither"),
        ("[serve]\nkafka = 'b:1'", "`kafka` is neither"),
        ("port = ", "is not TOML"),
        ("port = 'x'", "--port"),
        ("port = [1]", "port"),
    ],
)
def test_a_wrong_file_is_named(options_of, config, cause):
    assert cause in options_of(config, "serve", "--config", "s.toml")


def test_values_are_read_as_if_typed(options_of):
    values = options_of("data = 2026-01-01\ntoken = 987654321\nclustering = false", "serve", "--config", "s.toml")
    assert (values["data"], values["token"], values["clustering"]) == ("2026-01-01", "***", False)


def test_every_option_of_every_command_has_a_variable():
    def commands(command):
        return [command, *(below for child in getattr(command, "commands", {}).values() for below in commands(child))]

    every = [one for name in MODULES for one in commands(main.get_command(None, name))]
    options = [param for one in every for param in one.params if isinstance(param, click.Option)]
    assert all(option.envvar.startswith("STARSIEVE_") for option in options)
    assert "STARSIEVE_KAFKA" in {option.envvar for option in options}


def test_help_loads_nothing_heavy():
    script = "import sys, starsieve_agents.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1].split()
    assert not {"numpy", "numba", "scipy", "litestar", "faust", "kafka", "redis", "httpx", "rich"} & set(loaded)
