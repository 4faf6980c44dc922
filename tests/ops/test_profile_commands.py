import json

from ops.commands import invoke, rows


def test_teach_saves_each_answer_and_can_skip_and_undo(serve, prefix):
    at = ["--url", serve.url]
    lines = [json.dumps({"id": f"{prefix}/{i}", "title": f"{prefix} \x1b[31m{i}"}) for i in range(5)]
    invoke("send", *at, stdin="\n".join(lines))
    rows("profile", "put", prefix, "--query", prefix, *at)
    result = invoke("profile", "teach", prefix, *at, stdin="y\ns\nmaybe\nn\nu\nN\ny\nq\n")
    assert (result.exit_code, "Saved 3 answers" in result.stderr, "\x1b[31m" in result.stdout) == (0, True, False)
    judged = serve.http.ok("GET", f"/api/profiles/{prefix}/report")["judgements"]
    assert [each["relevant"] for each in judged] == [True, False, True]

    rest = invoke("profile", "teach", prefix, *at, stdin="y\ny\n")
    assert "No recent document is left" in rest.stderr
    assert len(rows("profile", "rank", prefix, *at)) == 5


def test_a_profile_is_given_away_and_shared_by_options(serve, prefix):
    rows("profile", "put", prefix, "--keywords", "wheat", "--owner", "ana", "--share", "bo", "--url", serve.url)
    profile = serve.http.ok("GET", f"/api/profiles/{prefix}/report")["summary"]
    assert (profile["owner"], profile["shared_with"]) == ("ana", ["bo"])
