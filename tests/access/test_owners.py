"""Owners and sharing, and the ways round them that need a body."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest

from delivery.receivers import SECRET
from serving import eventually, run, segment, sent_events


def ids(client, kind="profiles"):
    return {one["id"] for one in client.every(f"/api/{kind}")}


def judge(client, profile, headers=None, **fields):
    feedback = {"profile_id": profile, "doc_id": f"{profile}-doc", "relevant": True, **fields}
    return client.post("/api/feedback", json=feedback, headers=headers)


def judges(client, profile):
    return [one["by"] for one in client.ok("GET", f"/api/profiles/{profile}/report")["judgements"]]


def share(client, profile, *names):
    client.ok("PUT", f"/api/profiles/{profile}", {"always": [profile], "shared_with": names})


def test_a_member_sees_their_own_and_what_is_shared(team):
    ann, bob, viewer = team.add(), team.add(), team.add("viewer")
    private, unowned = team.watch(ann), team.watch(team.admin)
    shared, own = team.watch(ann, shared_with=[bob.name.upper()]), team.watch(bob)
    common = team.watch(team.admin, shared_with=["*"])
    assert ids(bob) == {shared, own, common} == {one["profile_id"] for one in bob.every("/api/decisions")}
    assert bob.ok("GET", "/api/profiles")["total"] == bob.ok("GET", "/api/operations")["profiles"] == 3
    many = [private, unowned, shared, own, common]
    assert {one["profile_id"] for one in bob.decisions(many)} == {shared, own, common}
    assert ids(viewer) >= set(many) and len(viewer.decisions(private)) == 1
    team.admin.ok("DELETE", f"/api/profiles/{common}")
    share(ann, shared)
    assert ids(bob) == {own} and bob.decisions(shared) == []


@pytest.mark.parametrize("shared", [False, True])
def test_only_the_owner_or_an_admin_changes_a_profile(team, word, shared):
    ann, bob = team.add(), team.add()
    profile = team.watch(ann, shared_with=[bob.name] * shared)
    path, before = f"/api/profiles/{profile}", ann.ok("GET", f"/api/profiles/{profile}")
    assert before["owner"] == ann.name
    assert bob.put(path, json={"always": ["x"], "owner": bob.name}).status_code == 403
    for others in (1, 9):
        batch = [{"id": f"{word}{number}", "always": ["x"]} for number in range(others)]
        assert bob.post("/api/profiles", json=[*batch, {"id": profile, "always": ["x"]}]).status_code == 403
    assert bob.delete(path).status_code == (403 if shared else 404)
    assert bob.post("/api/import", content=team.admin.get(f"/api/export?profile={profile}").content).status_code == 403
    assert ann.ok("GET", path) == before and ids(bob) <= {profile}

    assert team.admin.ok("PUT", path, {"always": ["edited"]})["owner"] == ann.name
    assert ann.put(path, json={"always": ["x"], "owner": bob.name}).status_code == 403
    assert ann.put(path, json={"always": ["x"], "owner": ""}).status_code == 403
    team.admin.ok("PUT", path, {"always": ["x"], "owner": bob.name})
    assert ann.get(path).status_code == 404
    bob.ok("DELETE", path)


def test_an_id_that_is_spelt_another_way_is_the_same_profile(team, word):
    ann, bob, name = team.add(), team.add(), f"{word}/é report"
    ann.ok("PUT", f"/api/profiles/{segment(name)}", {"always": ["x"]})
    bob.ok("PUT", f"/api/profiles/{segment(segment(name))}", {"always": ["bobs"]})
    assert bob.ok("GET", f"/api/profiles/{segment(segment(name))}")["always"] == ["bobs"]
    for start in ("/api/profiles/", "/api//profiles/", "/api/%70rofiles/", "//api/profiles/"):
        for end in ("", "/", "/report"):
            for spelling in (segment(name), segment(segment(name))):
                answer = bob.get(f"{team.server.url}{start}{spelling}{end}")
                assert ann.name not in answer.text, answer.url


def test_of_members_who_claim_one_id_together_one_gets_it(team, word):
    members = [team.add() for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda one: one.put(f"/api/profiles/{word}", json={"always": ["x"]}), members))
    (won,) = [answer for answer in answers if answer.status_code != 403]
    assert won.json() == team.admin.ok("GET", f"/api/profiles/{word}")


def test_an_export_keeps_owners(team):
    ann = team.add()
    profile = team.watch(ann)
    exported = ann.get("/api/export").content
    ann.ok("DELETE", f"/api/profiles/{profile}")
    assert team.admin.post("/api/import", content=exported).json() == {"accepted": 1}
    assert ids(ann) == {profile}


def test_a_judgement_names_who_made_it(team):
    ann, bob, eve = team.add(), team.add(), team.add()
    profile = team.watch(ann, shared_with=[bob.name])
    assert judge(eve, profile).status_code == 404 and judges(ann, profile) == []
    assert judge(bob, profile, by=ann.name).is_success
    assert judges(ann, profile) == [bob.name]
    assert judge(team.admin, profile, relevant=False, by="a reader of the portal").is_success
    assert judges(ann, profile) == ["a reader of the portal"]


def test_a_judgement_keeps_its_judge_through_a_replay(team, word):
    ann = team.add()
    profile = team.watch(ann)
    assert judge(ann, profile, doc_id=word, by="someone else").json()["waiting"] == [word]
    (letter,) = eventually(lambda: [one for one in team.admin.every("/api/dead-letters") if word in one["start"]])
    team.mention(profile, word)
    team.admin.ok("POST", f"/api/dead-letters/{letter['id']}/replay")
    assert judges(ann, profile) == [ann.name]


def test_a_preview_under_anothers_id_learns_nothing_of_their_feedback(team, word):
    ann, bob = team.add(), team.add()
    profile = team.watch(ann)
    judge(ann, profile, relevant=False).raise_for_status()

    def scores(client, name):
        found = client.ok("POST", "/api/preview", {"id": name, "keywords": profile, "always": [profile]})["items"]
        assert {one["profile_id"] for one in found} <= {name}
        return [(one["doc_id"], one["score"]) for one in found]

    assert scores(bob, profile) == scores(bob, word) != scores(ann, profile)


def test_a_stream_follows_what_is_shared_and_unshared(team):
    ann, bob = team.add(), team.add()
    anns, own = team.watch(ann), team.watch(bob)
    with bob.stream("GET", "/api/decisions/stream?after=") as stream:
        events = (one["doc_id"] for one in sent_events(stream))
        assert next(events) == f"{own}-doc"
        share(ann, anns, bob.name)
        team.mention(anns, "while shared")
        assert next(events) == "while shared"
        share(ann, anns)
        team.mention(anns, "no longer shared")
        assert f"{team.watch(bob)}-doc" == next(events)


def test_a_destination_gets_only_what_its_owner_may_read_and_waits_while_they_may_not(team, web, word):
    ann, bob = team.add(), team.add()
    anns, hook = team.watch(ann), {"url": f"{web.url}/hook", "secret": SECRET}
    web.answers["/hook"] = b"ok"
    assert bob.put(f"/api/destinations/{word}", json=hook | {"profiles": [anns]}).status_code == 404
    bob.ok("PUT", f"/api/destinations/{word}", hook | {"profiles": [f"{word}-later"]})
    bob.ok("PUT", f"/api/destinations/{word}", hook)
    assert ann.put(f"/api/destinations/{word}", json=hook).status_code == 403
    team.mention(anns, "hidden")
    own = team.watch(bob)
    assert eventually(lambda: web.doc_ids("/hook")) == [f"{own}-doc"]

    team.admin.ok("DELETE", f"/api/keys/{bob.name}")
    team.mention(own, "meanwhile")
    eventually(lambda: f"{word} failed, and will be tried again: its owner" in team.server.log)
    assert "no longer a member" in team.admin.ok("GET", f"/api/destinations/{word}")["error"]
    assert len(web.doc_ids("/hook")) == 1
    bob = team.add(name=bob.name)
    eventually(lambda: web.doc_ids("/hook") == [f"{own}-doc", "meanwhile"])
    bob.ok("DELETE", f"/api/destinations/{word}")


def test_feed_addresses_and_judging_links_lapse_with_their_makers_leave(team, web, word):
    ann, bob, stranger = team.add(), team.add(), team.browser()
    profile = team.watch(ann)
    assert bob.post("/api/feeds", json={"profile": profile}).status_code == 404
    share(ann, profile, bob.name)
    feed = bob.ok("POST", "/api/feeds", {"profile": profile})["url"]
    assert team.add("viewer").ok("GET", "/api/feeds")["items"] == []
    bob.ok("PUT", f"/api/destinations/{word}", {"url": web.url, "digest": {"at": "08:00", "zone": "UTC"}})
    words = bob.get(f"/api/destinations/{word}/preview?format=text").text.split()
    link = next(one for one in words if "/judge/" in one)
    assert stranger.post(link, data={"relevant": "true"}).is_success
    assert judges(ann, profile) == [f"(link from {word})"]

    def statuses():
        return {stranger.get(feed).status_code, stranger.get(link).status_code}

    assert statuses() == {200}
    share(ann, profile)
    assert statuses() == {404}
    share(ann, profile, bob.name)
    team.admin.ok("DELETE", f"/api/keys/{bob.name}")
    assert statuses() == {404}
    team.admin.ok("DELETE", f"/api/destinations/{word}")


def test_a_shared_source_or_destination_is_seen_without_its_secrets_and_not_changed(team, web, word):
    ann, bob = team.add(), team.add()
    private, url = team.watch(ann), f"{web.url}/feed?key=zyzzyva"
    added = run("source", "add", url, "--share", bob.name, "--url", team.server.url, STARSIEVE_TOKEN=ann.key)
    assert added.returncode == 0, added.stderr
    source = ann.ok("POST", "/api/sources", {"url": url, "every": 900})
    hook = {"url": web.url, "profiles": [private], "shared_with": [bob.name]}
    ann.ok("PUT", f"/api/destinations/{word}", hook)
    assert (ids(bob, "sources"), ids(bob, "destinations")) == ({source["id"]}, {word})
    shown = "".join(bob.get(f"/api/{path}").text for path in ("sources", "sources?format=opml", "destinations"))
    assert "zyzzyva" not in shown and private not in shown
    assert bob.get(f"/api/destinations/{word}/preview").status_code == 403
    assert bob.post("/api/sources", json={"url": url, "owner": ann.name}).status_code == 403
    for path in (f"/api/sources/{source['id']}", f"/api/destinations/{word}"):
        assert bob.delete(path).status_code == 403
        ann.ok("DELETE", path)


def test_each_member_has_libraries_of_their_own_which_an_erasure_reaches(team, word):
    ann, bob, path = team.add(), team.add(), f"/api/libraries/{word}"
    for client in (ann, bob, team.admin):
        client.ok("PUT", path)
    ann.post(f"{path}/files", files={"file": ("a.json", f'{{"id": "{word}", "text": "wheat"}}')}).raise_for_status()
    assert [one.ok("GET", f"{path}/titles")["total"] for one in (ann, bob, team.admin)] == [1, 0, 0]
    team.admin.ok("DELETE", f"/api/documents/{word}")
    assert ann.ok("GET", f"{path}/titles")["total"] == 0


def test_an_edit_is_saved_only_over_the_version_that_was_read(serve, word):
    http, path = serve.http, f"/api/profiles/{word}"

    def put(keywords, **headers):
        body = {"keywords": keywords, "where": {"b": 1.0, "a": {"min": 2}}, "examples": [{"text": "wheat", "id": 1}]}
        return http.put(path, json=body, headers={name.replace("_", "-"): value for name, value in headers.items()})

    first = put("wheat", if_none_match="*").headers["etag"]
    assert first == http.get(path).headers["etag"]
    assert put("rye", if_none_match="*").status_code == 412
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda crop: put(crop, if_match=first), ["oats", "rice", "corn", "barley"]))
    (saved,) = [answer for answer in answers if answer.status_code != 412]
    assert http.ok("GET", path) == saved.json()
    stale = {"If-Match": first}
    assert http.delete(path, headers=stale).status_code == judge(http, word, stale).status_code == 412
    assert http.delete(path, headers={"If-Match": f"W/{saved.headers['etag']}"}).status_code == 204
    assert "has been deleted" in put("rye", if_match=saved.headers["etag"]).json()["detail"]


def test_saving_and_previewing_say_how_a_profile_was_read(serve, word):
    profile = {"keywords": "wheat AND (corn OR rye)"}
    header = serve.http.put(f"/api/profiles/{word}", json=profile).headers["starsieve-notes"]
    notes = serve.http.ok("GET", f"/api/profiles/{word}/report")["summary"]["notes"]
    assert list(map(unquote, header.split(","))) == serve.http.ok("POST", "/api/preview", profile)["notes"] == notes
    serve.http.ok("DELETE", f"/api/profiles/{word}")
