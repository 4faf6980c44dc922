import ast
from pathlib import Path

import starsieve

SERVERS = {"aiokafka", "confluent_kafka", "faust", "kafka", "mode", "redis", "starsieve_agents"}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_the_library_is_free_of_kafka_faust_and_redis():
    imports = {name for path in Path(starsieve.__file__).parent.rglob("*.py") for name in imported_by(path)}
    assert "numba" in imports
    assert not imports & SERVERS


def test_every_public_name_loads():
    assert all(getattr(starsieve, name).__name__ == name for name in starsieve.__all__)
