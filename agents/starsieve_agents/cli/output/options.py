"""The option that every command with a table shares."""

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines on a terminal too.")
