import random

import pytest
from sklearn.metrics import normalized_mutual_info_score as nmi

from mfrc.made_up import pages_on, word
from starsieve import InvalidInput, cluster_pages
from starsieve.mfrc.names import METHODS


def with_view(pages, name, groups, purity=1.0):
    rng = random.Random(name)

    def tokens(group):
        return [f"{group if rng.random() < purity else rng.choice(groups)}-{rng.randrange(8)}" for _ in range(4)]

    return [p | {"views": p.get("views", {}) | {name: tokens(g)}} for p, g in zip(pages, groups, strict=True)]


@pytest.mark.parametrize("topics", [2, 3, 7, 12, 23])
def test_it_finds_the_topics_and_their_number(topics):
    pages, classes = pages_on(range(topics), each=20)
    clustering = cluster_pages(pages)
    assert clustering.k == topics
    assert nmi(classes, clustering.labels) > 0.99


@pytest.mark.parametrize("method", METHODS)
def test_every_method_beats_chance_and_follows_its_seed(method):
    pages, classes = pages_on("abc", each=50)
    pages = with_view(pages, "visitors", classes, purity=0.7)
    runs = [cluster_pages(pages, 3, seed, method).labels for seed in (0, 1, 2, 0)]
    assert runs[0] == runs[3]
    assert sum(nmi(classes, labels) for labels in runs) / 4 > 0.5


def test_a_helpful_view_helps_and_gets_the_credit():
    pages, classes = pages_on("abcd", each=100, length=12, topical=0.15)
    pages = with_view(pages, "visitors", classes, purity=0.7)
    together = cluster_pages(pages, 4)
    alone = [nmi(classes, cluster_pages(pages, 4, views=[view]).labels) for view in ("content", "visitors")]
    assert nmi(classes, together.labels) > max(alone) + 0.03
    assert all(topic.views["visitors"] > 0.2 for topic in together.topics)


@pytest.mark.parametrize("k", [3, None])
def test_misleading_views_do_no_harm_even_when_they_agree_with_each_other(k):
    pages, classes = pages_on("abc", each=100, topical=0.2)
    sites = [number % 3 for number in range(len(pages))]
    pages = with_view(with_view(pages, "visitors", sites), "noise", classes, purity=0)
    pages = [page | {"url": f"https://{word(s)}.example/{word(s, 1)}"} for page, s in zip(pages, sites, strict=True)]
    clustering = cluster_pages(pages, k)
    assert nmi(classes, clustering.labels) > 0.97
    assert clustering.view_weights["content"] + clustering.view_weights["embedding"] > 0.8


@pytest.mark.parametrize("shape", [{"topical": 0}, {"length": 0}])
def test_another_view_leads_when_the_content_says_nothing(shape):
    pages, classes = pages_on("abc", each=60, **shape)
    assert nmi(classes, cluster_pages(with_view(pages, "visitors", classes), 3).labels) > 0.95


def test_a_page_without_text_is_placed_by_the_links_to_it():
    pages, classes = pages_on("ab")
    for number, (page, topic) in enumerate(zip(pages, classes, strict=True)):
        page["url"] = f"https://site.example/p/{number}/index.html"
        source = pages[number - 1]
        source["html"] = f"<a href='../{number}/#top'>{('timetable', 'recipe')[topic]}</a>"
    blank = [classes.index(0), classes.index(1)]
    for row in blank:
        pages[row]["text"] = ""
    labels = cluster_pages(pages, 2).labels
    assert nmi(classes, labels) == pytest.approx(1)


def test_topics_have_readable_keywords_and_typical_pages_first():
    texts = ["Wheat harvests fail", "Wheat harvests in Kansas and a long drought", "The wheat harvests"]
    texts += ["央行宣布降息", "央行再次降息"]
    grain, rates = cluster_pages([{"text": text} for text in texts], 2).topics
    assert (grain.size, grain.members, set(grain.keywords[:2])) == (3, [2, 0, 1], {"wheat", "harvests"})
    assert set(rates.keywords[:2]) == {"央行", "降息"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("texts", "k", "labels"),
    [
        ([], None, []),
        ([], 3, []),
        (["wheat"], None, [0]),
        (["wheat"], 1, [0]),
        (["wheat harvest"] * 9, 3, [0] * 9),
        (["wheat harvest"] * 9, None, [0] * 9),
        (["", "the", "of the"], 2, [0] * 3),
        (["wheat", "oil", "gold", "zinc"], 4, [0, 1, 2, 3]),
        (["wheat", "oil", "gold", "zinc"], None, [0] * 4),
        (["wheat oil", "oil gold", "gold zinc"], 1, [0] * 3),
    ],
)
def test_degenerate_input(method, texts, k, labels):
    clustering = cluster_pages([{"text": text} for text in texts], k, method=method)
    assert clustering.labels == labels
    assert [topic.size for topic in clustering.topics] == [labels.count(label) for label in sorted(set(labels))]


@pytest.mark.parametrize("k", [5, 17, 40])
def test_it_gives_as_many_clusters_as_were_asked_for(k):
    assert cluster_pages(pages_on("ab", each=20)[0], k).k == k


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"k": 3}, "more than the number of pages, 2"),
        ({"k": 0}, "whole number"),
        ({"k": 1.5}, "whole number"),
        ({"seed": -1}, "seed"),
        ({"method": "magic"}, "reinforced, fc"),
        ({"views": ["vistors"]}, "no page has a view called 'vistors'"),
        ({"views": ["url"]}, "no page has anything"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        cluster_pages([{"text": "wheat"}, {"text": "oil"}], **arguments)
