import pytest

from starsieve.errors import InvalidInput
from starsieve_agents.sources.files.profiles import read_profiles

SAME_PROFILES = {
    "list.json": '[{"id": "a", "keywords": "wheat", "must": ["no"], "theta": 0.1}, {"id": "7", "keywords": "oil"}]',
    "lines.jsonl": '{"id": "a", "keywords": "wheat", "must": ["no"], "theta": 0.1}\n{"id": 7, "keywords": "oil"}',
    "list.toml": '[[profiles]]\nid="a"\nkeywords="wheat"\nmust=["no"]\ntheta=0.1\n[[profiles]]\nid="7"\nkeywords="oil"',
    "by-id.TOML": '\ufeff[a]\r\nKeywords = "wheat"\r\nmust = "no"\r\ntheta = "0.1"\r\n[7]\r\nkeywords = "oil"',
    "list.yaml": "- id: a\n  keywords: wheat\n  must: [no]\n  theta: 0.1\n- id: 7\n  keywords: oil\n  must:",
    "by-id.yml": "profiles:\n  a: {keywords: wheat, must: no, theta: .1, favour: Balanced}\n  7: {keywords: oil}",
    "fenced.yaml": "```yaml\na: {keywords: wheat, must: no, theta: .1}\n7: {keywords: oil}\n```",
    "documents.yaml": "id: a\nkeywords: wheat\nmust: [no]\ntheta: 1e-1\n---\nid: 7\nkeywords: oil",
}


def read(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return read_profiles(tmp_path / name)


@pytest.mark.parametrize("name", SAME_PROFILES)
def test_every_format_gives_the_same_profiles(tmp_path, name):
    profiles = read(tmp_path, name, SAME_PROFILES[name])
    assert [(one.id, one.keywords, one.must, one.theta) for one in profiles] == [
        ("a", "wheat", ["no"], 0.1),
        ("7", "oil", [], None),
    ]


def test_yaml_keeps_phrases_as_written_and_conditions_typed(tmp_path):
    text = "id: 007\nalways: [737, 1.10, 2024-01-31]\nmust: [[true, 5]]\nwhere: {lang: no, size: {min: 5}, paid: true}"
    (profile,) = read(tmp_path, "a.yaml", text)
    assert (profile.id, profile.always, profile.must) == ("007", ["737", "1.10", "2024-01-31"], [["true", "5"]])
    assert (profile.where["lang"], profile.where["size"].min, profile.where["paid"]) == ("no", 5, True)


def test_yaml_merges_aliases_and_keeps_codes(tmp_path):
    text = "- &a {id: a, keywords: wheat, where: {zip: 01234, day: 2024-01-31}}\n- {<<: *a, id: b}"
    assert read(tmp_path, "a.yaml", text)[1].where == {"zip": "01234", "day": "2024-01-31"}


NESTED_ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", "", "holds no profiles"),
        ("a.json", '{"id": "a", "keywords": "x"}\n{"id": ', "line 2"),
        ("a.json", '[{"id": "a", "keywords": "oil"}, {"id": "a", "keywords": "gas"}]', "two profiles have the id 'a'"),
        ("a.toml", '[a]\nkeyword = "wheat"', "profile 'a'.*unknown field `keyword`"),
        ("a.toml", "[a]\nkeywords = wheat", "line 2"),
        ("a.yaml", "- id: a\n  keywords: wheat\n  id: b\n  keywords: oil", 'duplicate key "id".*line 3'),
        ("a.yaml", "id: a\nkeywords: the of", "profile 'a'"),
        ("a.yaml", "id: !!python/name:str", "not valid YAML"),
        ("a.yaml", NESTED_ALIASES, "aliases expand"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(InvalidInput, match=f"{name}.*{cause}"):
        read(tmp_path, name, text)
