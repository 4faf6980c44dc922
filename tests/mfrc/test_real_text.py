import random

import pytest
from sklearn.metrics import normalized_mutual_info_score as nmi

from mfrc.made_up import pages_on
from mfrc.stories import ENGLISH, GERMAN, JAPANESE, pages_of
from starsieve import InvalidInput, cluster_pages
from starsieve.mfrc.labels import choose_keywords

MENUS = {
    "planet.example": "Home Weather Podcasts Crossword Subscribe Newsletter Archive Careers Imprint Login",
    "herald.example": "Start Opinion Obituaries Classifieds Horoscope Puzzles Gallery Advertise Donate Shop",
    "bugle.example": "Frontpage Videos Recipes Coupons Dating Forum Calendar Lottery Sitemap Cookies",
}
NOTICE = "Please enable JavaScript and accept cookies to continue browsing this website"


def keywords(clustering):
    return {word for topic in clustering.topics for word in topic.keywords}


@pytest.mark.parametrize("k", [4, None])
def test_a_topic_in_two_languages_is_one_cluster(k):
    pages, topics = pages_of(ENGLISH, GERMAN)
    clustering = cluster_pages(pages, k)
    assert nmi(topics, clustering.labels) > 0.95
    assert not keywords(clustering) & {"die", "der", "den", "das", "und", "nach"}


@pytest.mark.parametrize("junk", [["[deleted]", "[removed]", "N/A"], ["", NOTICE, "此内容已被删除"]])
@pytest.mark.parametrize("k", [4, 5, 7, None])
def test_repeated_placeholders_neither_merge_the_topics_nor_name_them(junk, k):
    pages, topics = pages_of(ENGLISH)
    clustering = cluster_pages(pages + [{"text": text} for text in junk * 20], k)
    real = clustering.labels[: len(pages)]
    assert nmi(topics, real) == pytest.approx(1)
    assert clustering.k == (k or 7)
    assert k == 4 or set(real).isdisjoint(clustering.labels[len(pages) :])
    assert not {"deleted", "javascript"} & {clustering.topics[label].keywords[0] for label in real}


def test_loose_topics_in_two_languages_are_not_parted_by_language():
    rng, pages, topics = random.Random(0), [], []
    for language in (ENGLISH, GERMAN):
        for topic in list(range(4)) * 50:
            others = rng.sample([text for texts in language for text in texts], 2)
            pages.append({"text": ". ".join(rng.sample(language[topic], 2) + others)})
            topics.append(topic)
    labels = cluster_pages(pages, 4).labels
    assert nmi(topics, labels) > 0.5
    assert nmi([0] * 200 + [1] * 200, labels) < 0.05


def test_a_story_that_is_repeated_stays_with_its_topic():
    pages, topics = pages_of(ENGLISH)
    assert nmi(topics + [topics[6]] * 50, cluster_pages(pages + [pages[6]] * 50).labels) == pytest.approx(1)


@pytest.mark.parametrize("k", [4, None])
def test_pages_cluster_by_topic_and_not_by_the_menus_of_their_sites(k):
    pages, topics = pages_of(ENGLISH)
    rng, sites = random.Random(0), list(MENUS) * 8
    for number, (page, site) in enumerate(zip(pages, sites, strict=True)):
        menu = " ".join(rng.sample(MENUS[site].split(), 10))
        page.update(
            url=f"https://{site}/{number}", title=f"{page['text']} | {site}", text=f"{menu} {page['text']} {menu}"
        )
    clustering = cluster_pages(pages, k)
    assert nmi(topics, clustering.labels) == pytest.approx(1)
    assert not keywords(clustering) & set(" ".join(MENUS.values()).lower().split())


def test_it_counts_many_topics_of_short_texts():
    pages, topics = pages_on(range(30), each=40, length=8, topical=0.5)
    clustering = cluster_pages(pages)
    assert 24 <= clustering.k <= 36
    assert nmi(topics, clustering.labels) > 0.9


def test_japanese_keywords_are_whole_words():
    football, rates = cluster_pages(pages_of(JAPANESE)[0], 2).topics
    assert (football.keywords[0], set(rates.keywords[:2])) == ("サッカー", {"インフレ", "金利"})
    assert set(football.keywords) <= {"サッカー", "試合", "選手", "ゴール", "日本", "代表", "日本代表", "監督"}


def test_debris_is_no_keyword():
    merits = dict.fromkeys(["http", "www", "amp", "x", "a1b2c3", "the", "harvest", "h5n1"], 1.0)
    assert set(choose_keywords(merits, [])) == {"harvest", "h5n1"}


def test_the_embedding_can_be_the_only_view_but_not_of_the_papers_methods():
    pages, topics = pages_of(ENGLISH)
    clustering = cluster_pages(pages, 4, views=["embedding"])
    assert (nmi(topics, clustering.labels), clustering.view_weights) == (pytest.approx(1), {"embedding": 1})
    with pytest.raises(InvalidInput, match="needs the method 'reinforced'"):
        cluster_pages(pages, 4, method="fc", views=["content", "embedding"])
