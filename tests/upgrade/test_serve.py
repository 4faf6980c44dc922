"""The data folders and exports of version 1."""

import pytest

from serving import Serve
from upgrade import checks, stored
from upgrade.over_http import shown


@pytest.mark.parametrize(
    ("name", "waiting"), [("serve-closed", {"grain": True}), ("serve-killed", {"grain": True, "stars": False})]
)
def test_a_data_folder_opens_whole(tmp_path, name, waiting):
    saved, server = stored.load(name), Serve(tmp_path, "--window-pages", 250)
    for path, content in saved["files"].items():
        (server.data / path).parent.mkdir(parents=True, exist_ok=True)
        (server.data / path).write_bytes(content)
    with server:  # and is killed, perhaps before it has saved anything anew
        checks.assert_same_profiles(shown(server.http), saved)
    with server:
        checks.assert_same_profiles(shown(server.http), saved)
        checks.assert_same_history(server.http, saved)
        assert server.http.ok("GET", "/api/libraries/news/titles")["total"] == len(stored.load("library")["pages"])
        checks.assert_feedback_still_waits(server.http, **waiting)
        checks.assert_goes_on(server.http, saved)
        checks.assert_windows_go_on(server.http, saved)


def test_an_export_is_imported_whole(tmp_path):
    saved = stored.load("export")
    with Serve(tmp_path, "--no-clustering") as server:
        server.http.post("/api/import", content=saved["file"]).raise_for_status()
        checks.assert_same_profiles(shown(server.http), saved)
        checks.assert_goes_on(server.http, saved, resent=False)
