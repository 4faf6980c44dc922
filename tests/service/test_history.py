from starsieve_agents.pipeline.history import SMALLEST_CAPACITY, Database, Feed, Item


def filled(count, size=10):
    feed = Feed(Database(), "items", SMALLEST_CAPACITY)
    feed.add(
        Item(str(number), "even" if number % 2 == 0 else "odd", f"d{number}", b"x" * size) for number in range(count)
    )
    return feed


def ids(items):
    return [int(item.id) for item in items]


def test_pages_run_both_ways_and_by_key():
    feed = filled(10)
    assert ids(feed.page(limit=3)) == [9, 8, 7]
    assert ids(feed.page("even", before="6", limit=2)) == [4, 2]
    assert ids(feed.page("odd", after="5")) == [7, 9]
    assert ids(feed.page(after="", limit=2)) == [0, 1]


def test_a_removed_item_still_serves_as_a_cursor():
    feed = filled(5)
    feed.blank("doc_id", "d2")
    assert (feed.get("2"), feed.count()) == (None, 4)
    assert ids(feed.page(after="2")) == [3, 4]
    assert ids(feed.page(before="2")) == [1, 0]


def test_the_oldest_leave_when_the_bytes_are_used_up():
    feed = filled(100, size=SMALLEST_CAPACITY // 10)
    assert ids(feed.page(after="3")) == list(range(90, 100))
    assert feed.page(before="3") == []
