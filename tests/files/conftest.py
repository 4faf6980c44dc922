import pytest

from starsieve_agents.cli.output.problems import REMEDIES, ToldProblems
from starsieve_agents.pipeline.mapping import FieldMapping
from starsieve_agents.sources.files.reader import Reader


@pytest.fixture
def read(tmp_path, capsys):
    """Gives the records of a file with this content, and what the user was told: by default, of faults alone."""

    def read(name, content, *rules, faults=None, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        reader = Reader([path], FieldMapping(rules), problems=ToldProblems(REMEDIES), **options)
        records = list(reader.records())
        told = capsys.readouterr().err.replace(f"{tmp_path}/", "").splitlines()
        assert reader.problems.count == (len(told) if faults is None else faults)
        return records, told

    return read
