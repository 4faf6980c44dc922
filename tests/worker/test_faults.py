from worker.faults.harness import Harness


def test_every_decision_is_the_librarys_whatever_fails(tmp_path):
    with Harness(tmp_path, seed=0, rate=40) as harness:
        after_expiry = [
            "quick_handover",
            "empty_redis",
            "roll_redis_back",
            "empty_redis_during_a_handover",
            "terminate",
        ]
        before_expiry = [name for name in harness.faults() if name not in after_expiry]
        for name in ["roll_redis_back", *before_expiry, "lose_redis_and_every_worker", "expire_journal", *after_expiry]:
            harness.inflict(name)
            print(name, harness.delays[name])
        oracle = harness.check(windows=6)
    assert len(oracle.decisions) > 1000 and len(oracle.refused) > 10 and harness.windows > 5
    assert sum(oracle.sieve.summary(name).relevant for name in oracle.sieve.profile_ids()) > 50
