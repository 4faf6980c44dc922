import pytest

from delivery.test_messages import decision
from starsieve_agents.delivery.folding import Folding

SALE = "Exporters report 350,000 tonnes of corn sold"
FIRST = decision(1, title=SALE, time="2024-03-01T09:00")


@pytest.mark.parametrize(
    ("fields", "folds"),
    [
        ({"centre": 1, "title": f"UPDATE 2: {SALE.upper()}"}, True),
        ({"duplicate_of": "d1", "title": "Large corn sale reported"}, True),
        ({"duplicate_of": "d1", "time": None}, True),
        ({"duplicate_of": "d1", "time": "2024-03-09", "snippet": FIRST.snippet}, True),  # word for word, however late
        ({"centre": 1, "title": "Thailand sets its tapioca quota"}, False),
        ({"centre": 1, "title": "Corn sold"}, False),
        ({"centre": 2}, False),
        ({"centre": 1, "profile_id": "other"}, False),
        ({"duplicate_of": "d1", "title": SALE.replace("350", "150")}, False),
        ({"duplicate_of": "d1", "time": "2024-03-02T08:30"}, False),  # the next day's report
        ({"centre": 1, "time": "2024-03-08T09:00"}, False),
    ],
)
def test_only_tellings_of_one_event_fold(fields, folds):
    later = decision(2, **{"title": SALE, "time": "2024-03-01T15:00", "snippet": "Other words"} | fields)
    assert Folding([FIRST]).add(later) is (FIRST if folds else later)


def test_a_copy_of_the_next_days_report_joins_that_report():
    report, copy = (decision(n, title=SALE, snippet=f"{n}", time="2024-03-02T09:00", duplicate_of="d1") for n in (2, 3))
    assert Folding([FIRST, report]).add(copy) is report


def test_a_documents_update_stays_in_its_story():
    assert Folding([FIRST]).add(decision(1, title="Sale is cancelled", time="2024-04-01")) is FIRST
