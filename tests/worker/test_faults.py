from worker.faults.harness import Harness

# One of each family. `make test-long` inflicts every kind, many times over.
FAULTS = ["kill_after_step_4", "quick_handover", "fence_transactions", "poison", "empty_redis", "restart_kafka"]


def test_every_decision_is_the_librarys_whatever_fails(tmp_path):
    with Harness(tmp_path, seed=0, rate=40) as harness:
        for name in FAULTS:
            harness.inflict(name)
        oracle = harness.check()
    assert len(oracle.decisions) > 1000 and len(oracle.refused) > 10 and harness.windows >= 3
    assert sum(oracle.sieve.summary(name).relevant for name in oracle.sieve.profile_ids()) > 50
