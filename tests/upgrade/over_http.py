"""A running `serve` or worker, seen through its API."""

from collections import Counter
from types import SimpleNamespace

from serving import eventually, segment


class Remote:
    """Has the events of a `Filter`, so that the scenario can be played on it."""

    def __init__(self, http):
        self.http, self._given = http, {}

    def process(self, documents):
        self.http.ok("POST", "/api/documents", documents)
        return self._new_decisions()

    def put_profile(self, profile):
        self.http.ok("POST", "/api/profiles", profile)
        return self._new_decisions()

    def delete_profile(self, profile_id):
        self.http.ok("DELETE", f"/api/profiles/{segment(profile_id)}")

    def feedback(self, profile_id, doc_id, relevant, **more):
        self.http.ok(
            "POST", "/api/feedback", {"profile_id": profile_id, "doc_id": doc_id, "relevant": relevant, **more}
        )

    def erase(self, doc_id):
        self.http.ok("DELETE", f"/api/documents/{segment(doc_id)}")

    def _new_decisions(self):
        """A worker lists decisions a moment after it has made them."""
        count = len(self._given)

        def all_listed():
            self._given |= {each["id"]: SimpleNamespace(**each) for each in self.http.every("/api/decisions")}
            listed = Counter(each.profile_id for each in self._given.values() if each.relevant)
            return all(listed[each["id"]] >= each["deliveries"] for each in summaries(self.http))

        eventually(all_listed)
        return list(self._given.values())[count:]


def summaries(http):
    return http.ok("GET", "/api/profiles", limit=1000)["items"]


def shown(http):
    """All that the API shows."""
    names = [each["id"] for each in summaries(http)]
    windows = http.ok("GET", "/api/windows", limit=1000)["items"]
    return {
        "definitions": {name: http.ok("GET", f"/api/profiles/{segment(name)}") for name in names},
        "reports": {name: http.ok("GET", f"/api/profiles/{segment(name)}/report") for name in names},
        "decisions": http.every("/api/decisions"),
        "dead_letters": http.every("/api/dead-letters"),
        "windows": windows,
        "clusters": [http.ok("GET", "/api/clusters", window=each["window"])["items"] for each in windows],
    }
