from pathlib import Path

from starsieve_agents.cli.demo.sample import stories


def test_random_queries_match_the_same_stories_as_in_tantivy(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from query_agreement import compare

    results = compare([story for story in stories() if story.get("text", "").isascii()], 1500)
    assert sum(bool(ours) for ours, _ in results.values()) > 700
    assert {text: found for text, found in results.items() if found[0] != found[1]} == {}
