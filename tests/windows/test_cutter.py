import pytest

from starsieve.errors import InvalidInput
from starsieve.text.pages import Page
from starsieve.windows.cutter import TEXT_CHARACTERS, Cutter, Erased
from starsieve.windows.rules import WindowRules

NOW = 1_800_000_000  # a whole number of hours


def cut(entries, **rules):
    """Entries are (seconds after NOW, events). Gives each window's start and end, and its ids."""
    cutter = Cutter(WindowRules(**{"seconds": 60, "min_pages": 1} | rules))
    windows = [w for at, (time, events) in enumerate(entries) for w in cutter.feed(at, NOW + time, events, b"")]
    return [(w.start - NOW, w.end - NOW, "".join(page.id for page in w.pages)) for w in windows]


def pages(ids, dated=None):
    return [Page(id, time=None if dated is None else NOW + dated) for id in ids]


def test_undated_pages_go_by_arrival_and_a_tick_closes_the_last_window():
    entries = [(5, pages("ab")), (59, pages("c")), (60, pages("d")), (119, []), (120, []), (900, [])]
    assert cut(entries) == [(0, 60, "abc"), (60, 120, "d")]


def test_a_backlog_is_cut_by_the_pages_own_times():
    backlog = pages("ab", dated=-3600) + pages("c", dated=-3530) + pages("d", dated=-600)
    assert cut([(0, backlog), (60, [])]) == [(-3600, -3540, "ab"), (-3540, -3480, "c"), (-600, -540, "d")]


def test_late_and_undated_pages_join_the_open_window():
    backlog = pages("a", dated=-3600) + pages("b", dated=-600) + pages("c", dated=-3600) + pages("d")
    assert cut([(0, backlog), (60, [])]) == [(-3600, -3540, "a"), (-600, -540, "bcd")]


def test_a_page_from_the_future_does_not_move_time_past_its_arrival():
    entries = [(1, pages("a") + pages("b", dated=10**8) + pages("c")), (61, pages("d", dated=61)), (120, [])]
    assert cut(entries) == [(0, 60, "abc"), (60, 120, "d")]


def test_one_wrong_date_does_not_merge_the_rest_of_a_backlog():
    backlog = pages("a", dated=-3600) + pages("b", dated=10**8) + pages("c", dated=-1800) + pages("d", dated=-600)
    assert [ids for *_, ids in cut([(0, backlog), (60, [])])] == ["ab", "c", "d"]


def test_a_clock_that_is_ahead_still_ends_a_backlog():
    assert cut([(0, pages("a", dated=-3600) + pages("b", dated=7200)), (60, [])]) == [(-3600, -3540, "a"), (0, 60, "b")]


def test_a_full_window_closes_at_once():
    assert [ids for *_, ids in cut([(1, pages("abcdefg")), (60, [])], max_pages=3)] == ["abc", "def", "g"]


def test_hopping_windows_overlap_and_an_empty_hop_gives_none():
    entries = [(0, pages("a")), (20, pages("b")), (40, pages("c")), (60, pages("d")), (100, pages("e")), (500, [])]
    assert cut(entries, hop_seconds=20) == [
        (0, 20, "a"),
        (0, 40, "ab"),
        (0, 60, "abc"),
        (20, 80, "bcd"),
        (60, 120, "de"),
    ]


def test_a_thin_backlog_is_merged_but_a_thin_live_stream_is_not_held_back():
    backlog = [page for minute, id in enumerate("abcde") for page in pages(id, dated=60 * minute - 6000)]
    assert [ids for *_, ids in cut([(0, backlog), (60, [])], min_pages=3)] == ["abc", "de"]


def test_an_update_replaces_its_page_and_an_erased_page_is_left_out():
    cutter = Cutter(WindowRules(60))
    events = [Page(7, "old"), Page("8", "secret"), Page("7", "new", "x" * 10**6), Erased(8)]
    assert not list(cutter.feed(0, NOW, events, b""))
    (window,) = cutter.feed(1, NOW + 60, [], b"")
    assert [(page.title, len(page.text)) for page in window.pages] == [("new", TEXT_CHARACTERS)]


@pytest.mark.parametrize(
    "rules", [{"seconds": 0}, {"hop_seconds": 0}, {"hop_seconds": 7}, {"hop_seconds": 6000}, {"max_pages": 0}, {"k": 0}]
)
def test_impossible_rules_are_refused(rules):
    with pytest.raises(InvalidInput):
        WindowRules(**rules)


def test_a_window_starts_where_the_full_one_before_it_ended():
    entries = [(5, pages("abc")), (20, pages("def")), (30, pages("g")), (60, [])]
    assert cut(entries, max_pages=3) == [(0, 5, "abc"), (5, 20, "def"), (20, 60, "g")]


def test_the_open_window_says_how_many_pages_wait_and_until_when():
    cutter = Cutter(WindowRules(seconds=60, min_pages=3))
    assert cutter.open_window is None
    list(cutter.feed(0, NOW + 10, pages("ab"), b""))
    assert (cutter.open_window.pages, cutter.open_window.closes) == (2, NOW + 70)
    list(cutter.feed(1, NOW + 20, pages("c"), b""))
    assert (cutter.open_window.pages, cutter.open_window.closes) == (3, NOW + 60)
