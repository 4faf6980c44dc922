"""What the readers did before the upgrade. It is played on anything that has the events of a `Filter`."""

from upgrade.news import item, items

ERASED = {"id": "erased", "title": "Wheat farmers in Zanzibar", "text": "A confidential wheat harvest report leaks."}
PROFILES = [
    {"id": "grain", "keywords": "wheat corn harvest", "must_not": ["Peru"]},
    {"id": "unjudged", "keywords": ["vaccine", "hospital", "patients"], "favour": "recall"},
    {
        "id": "examples",
        "examples": [item("example-1", "banks"), item(42, "banks"), "Central bankers raise interest rates."],
        "counter_examples": [item("counter-1", "other")],
        "favour": "precision",
    },
    {
        "id": "conditions",
        "keywords": "ransomware malware hackers exploit",
        "must": [["Kansas", "Texas", "Japan", "Wales", "Chile"], "in"],
        "must_not": ["red card"],
        "where": {"desk": {"min": 1}, "subject": {"not": ["other"]}},
    },
    {"id": "watch", "always": ["lunar lander"], "where": {"host": "wire.example"}},
    {"id": "stars", "keywords": "football league match goal"},
    {"id": "paper", "rule": "star", "examples": [item(f"paper-{n}", "space") for n in range(8)], "sigma": 0.15},
    {"id": "candidates", "keywords": "rocket orbit", "emit": "candidates", "theta": 0.1},
    {"id": "drift", "keywords": "wheat corn harvest grain"},
    {"id": "taught", "keywords": "football goal"},
    {"id": "Café / 東京", "keywords": "récolte blé 小麦 пшеница"},
    {"id": "deleted", "keywords": "museum festival"},
]
# The subject that each reader wants in the end.
WANTS = {
    "grain": "grain",
    "unjudged": "health",
    "examples": "banks",
    "stars": "football",
    "drift": "space",  # at first grain
    "taught": "health",  # which its keywords do not say
}
FOREIGN = [
    {"id": "fr", "title": "La récolte de blé recule", "text": "La sécheresse réduit la récolte de blé."},
    {"id": "ja", "title": "小麦の収穫が減少", "text": "干ばつで小麦の収穫が減った。"},
    {"id": "ru", "title": "Пшеница дорожает", "text": "Из-за засухи пшеница подорожала."},
]


def play(sieve, filler):
    """Gives the documents and the decisions, in order. `filler` documents come after most of the judgements."""
    sent, decisions = [], []

    def read(documents, **wants):
        """Each named profile's reader judges all that it is delivered."""
        for start in range(0, len(documents), 20):
            batch = documents[start : start + 20]
            made = sieve.process(batch)
            sent.extend(batch), decisions.extend(made)
            for each in made:
                if each.profile_id in wants:
                    sieve.feedback(each.profile_id, each.doc_id, each.meta["subject"] == wants[each.profile_id])

    def delivered(profile_id):
        return [each.doc_id for each in decisions if each.profile_id == profile_id and each.relevant]

    for profile in PROFILES:
        sieve.put_profile(profile)
    read([ERASED, *FOREIGN])
    sieve.feedback("grain", ERASED["id"], True)
    sieve.feedback("Café / 東京", "fr", True)
    for number in range(8):
        missed = item(f"missed-{number}", "health")
        sieve.feedback("taught", missed["id"], True, document=missed)
    read(items("early", 300, share=0.6), grain="grain", drift="grain", examples="banks", taught="health")

    sieve.feedback("stars", delivered("stars")[-1], True, scope="star")
    sieve.feedback("paper", delivered("paper")[-1], True, scope="star")
    sieve.feedback("stars", delivered("stars")[0], False)
    sieve.feedback("stars", delivered("stars")[0], None)
    sieve.feedback("grain", 7, False, document={"html": "<title>A harvest supper</title><p>Bakers stage a feast.</p>"})
    sieve.delete_profile("deleted")

    read(items("tired", 20, ["grain"], share=0.5), drift="space")
    for missed in items("turning", 4, ["space"], share=1):
        read([missed])
        sieve.feedback("drift", missed["id"], True)
    read(items("turned", 160, ["grain", "space"], share=0.4), drift="space")

    read(items("filler", filler, share=0.03))
    read(items("late", 100, share=0.6), grain="grain", drift="space", taught="health")
    read([{**item("updated", "grain"), "text": text} for text in ("The wheat harvest fails.", "Corn harvest too.")])
    sieve.erase(ERASED["id"])
    sieve.put_profile(PROFILES[0] | {"keywords": "wheat corn barley harvest"})
    decisions += sieve.put_profile({"id": "backfilled", "keywords": "lunar lander comet", "backfill": True})
    return sent, decisions


# What `serve` and the workers got besides.
AWAITED = item("awaited", "grain")  # judged before it has come
TAIL = items("tail", 60, share=0.6)  # decided and published after the last snapshot
TAIL_PROFILE = {"id": "newcomer", "keywords": "football goal penalty"}
UNDECIDED = [item("undecided", "grain") | {"title": "A beacon for wheat farmers"}]  # in the journal, and no further
UNREAD = [item("unread", "grain") | {"title": "A beacon for corn growers"}]  # in the input topic, and no further
BEACON = {"id": "beacon", "always": ["beacon"]}
