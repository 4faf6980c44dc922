"""Finding a page's language, and meeting its words in that language. The sentences are model-written."""

import pytest
import Stemmer

from starsieve.text.analysis import analyse, read_keywords, unpack
from starsieve.text.languages import identifiable, language_code
from starsieve.text.pages import Page
from starsieve.text.records import FAMILY, INCIDENTAL
from starsieve.text.stemming import PLAIN_STEMMERS, SNOWBALL

# A headline, and a keyword that it has only in another inflection.
HEADLINES = {
    "ar": ("ارتفاع حاد في الصادرات والأسعار هذا العام", "اسعار"),
    "ca": ("El govern convoca les eleccions per al mes de maig", "elecció"),
    "cs": ("Vláda schválila nové zákony o daních", "zákon"),
    "da": ("Regeringen vil hjælpe bankerne efter krisen", "regering"),
    "de": ("Tausende protestieren gegen steigende Mieten", "Miete"),
    "el": ("Η κυβέρνηση ανακοίνωσε νέους φόρους", "φόρος"),
    "en": ("Farmers fear poor harvests after the drought", "harvesting"),
    "eo": ("La registaro anoncis novajn impostojn por ĉiuj", "imposto"),
    "es": ("El gobierno convoca elecciones para mayo", "elección"),
    "et": ("Valitsus kiitis heaks uued seadused ja maksud", "seadus"),
    "eu": ("Gobernuak etxeetan laguntza berriak emango ditu", "etxe"),
    "fa": ("دولت قیمت کتاب‌ها را افزایش داد", "کتاب"),
    "fi": ("Hallitus päätti uusista kouluista tänään", "koulu"),
    "fr": ("Les journaux critiquent la nouvelle réforme", "journal"),
    "ga": ("Tá na scoileanna go léir dúnta ag an rialtas, a dúirt an bhainisteoir", "bainisteoir"),
    "he": ("הממשלה החליטה להילחם במחירים הגבוהים", "מחיר"),
    "hi": ("सरकार ने किसानों के लिए नई योजना शुरू की है", "किसान"),
    "hr": ("Vlada će ovaj tjedan predstaviti nove zakone", "zakon"),
    "hu": ("A kormány új szabályokat vezet be az iskolákban", "iskola"),
    "hy": ("Կառավարությունը նոր օրենքներ է ընդունել", "օրենք"),
    "id": ("Pemerintah akan membangun jalan tol baru karena macet", "bangun"),
    "it": ("Il governo approva le nuove tasse sulle banche", "tassa"),
    "lt": ("Vyriausybė patvirtino naujus įstatymus", "įstatymas"),
    "ne": ("सरकारले किसानहरूलाई नयाँ सहयोग गर्ने भएको छ", "किसान"),
    "nl": ("Kabinet wil meer vluchtelingen opvangen", "vluchteling"),
    "no": ("Regjeringen ønsker å gi mye mer penger til skolene", "skole"),
    "pl": ("Rząd zapowiada zmiany w podatkach", "podatki"),
    "pt": ("Governo anuncia eleições para o próximo ano", "eleição"),
    "ro": ("Guvernul a aprobat ajutoare pentru școlile din țară", "școli"),
    "ru": ("Правительство повысило налоги для компаний", "компания"),
    "sr": ("Влада је најавила нове законе о порезима", "zakon"),
    "st": ("Mmuso o tla thusa batho ba bangata ka ho etsa mesebetsi", "motho"),
    "sv": ("Regeringen vill ge mer pengar till skolorna", "skola"),
    "ta": ("அரசு புதிய பள்ளிகள் திறந்தது", "பள்ளி"),
    "tr": ("Okullarda yeni dönem bugün başlıyor", "okul"),
    "yi": ("די רעגירונג האט געעפנט נייע שולן אין דער שטאט", "שול"),
}


def language_of(text, given=None, url=None):
    return unpack(analyse([Page(1, text, url=url, language=given)])).documents["language"][0].decode()


def terms_of(text, language=None):
    terms = unpack(analyse([Page(1, text=text, language=language)])).terms
    return set(terms["term"][(terms["kind"] != FAMILY) & (terms["kind"] != INCIDENTAL)].tolist())


def meets(keywords, text, language=None, languages=()):
    """Every keyword has a term in the text."""
    terms, found = read_keywords(keywords, languages).terms, terms_of(text, language)
    return (
        set()
        < set(terms["word"].tolist())
        == {word for term, word in terms[["term", "word"]].tolist() if term in found}
    )


@pytest.mark.parametrize("code", HEADLINES)
def test_a_headline_is_identified_and_meets_another_inflection(code):
    headline, keyword = HEADLINES[code]
    assert language_of(headline) == code
    assert meets(keyword, headline, languages=[code])


@pytest.mark.parametrize("code", ["ar", "cs", "da", "de", "es", "fi", "fr", "he", "it", "nl", "pl", "pt", "sv", "tr"])
def test_one_keyword_is_enough_to_find_its_language(code):
    headline, keyword = HEADLINES[code]
    assert meets(keyword, headline)


def test_every_stemmer_of_snowball_is_used():
    older = {"porter", "dutch_porter"}
    assert len({"en", *PLAIN_STEMMERS, *SNOWBALL}) == len(set(Stemmer.algorithms()) - older)
    assert {*PLAIN_STEMMERS, *SNOWBALL} <= HEADLINES.keys() <= identifiable()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("RT @news_de: Hochwasser in Passau steigt weiter http://t.co/the-long-english-link #flut", "de"),
        ("RT @bbcworld: землетрясение в Японии https://example.org/world/asia/earthquake-hits-japan", "ru"),
        ("iPhone 15 Pro Max正式发布", "zh"),
        ("日銀が金利を引き上げ", "ja"),
        ("한국 경제가 성장했다", "ko"),
        ("ราคาข้าวสูงขึ้น", "th"),
        ("Уряд підвищив податки для компаній", "uk"),
        ("CINRAM LTD 4TH QTR NET Shr 45 cts vs 58 cts Net 1.1 mln vs 829,000 Sales 7.9 mln vs 9.4 mln", "en"),
        ("12:30 4,500 🙂", ""),
        ("", ""),
    ],
)
def test_tweets_tables_and_mixed_scripts(text, code):
    assert language_of(text) == code


def test_a_long_text_is_judged_by_all_of_it_and_not_by_its_url():
    notice = "We use cookies to give you the best experience on our website. "
    story = "Die Regierung hat am Montag neue Regeln für den Handel mit Getreide beschlossen. " * 6
    assert language_of(notice + story) == "de"
    assert language_of("Neue Regeln", url="https://example.org/ the latest news from around the world") == "de"


@pytest.mark.parametrize(
    ("given", "code"),
    [("de-AT", "de"), ("DE", "de"), ("German", "de"), ("nb_NO", "no"), ("gl", "gl"), ("unknown", "en"), ("und", "en")],
)
def test_a_given_language_wins(given, code):
    assert language_of("The harvest was good this year", given) == code


@pytest.mark.parametrize("text", ["", "-", "x", "n/a", "123", "\0", "en" * 32])
def test_what_names_no_language(text):
    assert language_code(text) is None


@pytest.mark.parametrize("wrong", ["de", "fr", "fi", "tr", "ru", "zh"])
def test_a_wrong_language_still_meets_english_keywords(wrong):
    assert meets("rising price", "Prices rise", wrong)


def test_a_doubtful_guess_drops_no_word():
    assert meets("war", "Ukraine war")
    assert meets("meeting", "Angela Merkel meets François Hollande in Köln")


@pytest.mark.parametrize(("keyword", "text"), [("wine", "A win for the team"), ("cares", "The car was sold")])
def test_the_stems_of_other_languages_meet_nothing_in_english(keyword, text):
    assert not meets(keyword, text, languages=["en", "fr", "de", "it"])


def test_stop_words_are_those_of_the_language():
    assert not meets("war", "Das Wetter war gestern sehr schlecht")
    assert meets("war", "The war has ended")
    assert meets("maïs", "Le prix du maïs augmente") and not meets("maïs", "Mais le prix du blé augmente")


@pytest.mark.parametrize(
    ("keywords", "kept"),
    [
        ("die Zukunft der Banken und der Zinsen", ["Zukunft", "Banken", "Zinsen"]),
        ("le prix de l'énergie", ["prix", "énergie"]),
        ("la guerra en Siria", ["guerra", "Siria"]),
        ("цены на нефть", ["цены", "нефть"]),
        ("the war in Ukraine", ["war", "Ukraine"]),
        ("Ukraine war", ["Ukraine", "war"]),
        ("Kosovo war", ["Kosovo", "war"]),
        ("Bin Laden", ["Bin", "Laden"]),
        ("die casting", ["die", "casting"]),
        ("war, Kriegsverbrechen", ["war", "Kriegsverbrechen"]),
        ("MIT", ["MIT"]),
        ("war", ["war"]),
    ],
)
def test_keywords_lose_the_stop_words_of_their_own_language(keywords, kept):
    spans = dict.fromkeys(read_keywords(keywords).terms[["start", "length"]].tolist())
    assert [keywords[start : start + length] for start, length in spans] == kept


@pytest.mark.parametrize(
    ("keyword", "compound", "language"),
    [
        ("Flüchtling", "Flüchtlingskrise", "de"),
        ("Flüchtlinge", "Kriegsflüchtlingen", "de"),
        ("Fluechtling", "Flüchtlingsunterkünfte", "de"),
        ("Regierung", "Bundesregierung", "de"),
        ("Zinsen", "Leitzins", "de"),
        ("Zins", "Zinserhöhung", "de"),
        ("Öl", "Ölpreis", "de"),
        ("Gas", "Erdgas", "de"),
        ("Schule", "Schulbus", "de"),
        ("Wahl", "Bundestagswahl", "de"),
        ("Klima", "Klimaschutzgesetz", "de"),
        ("Hochwasser", "Hochwasserschutz", "de"),
        ("Wasser", "Hochwasserschutz", "de"),
        ("Auto", "Autoindustrie", "de"),
        ("Coronakrise", "Corona-Krise", "de"),
        ("vluchteling", "vluchtelingencrisis", "nl"),
        ("flykting", "flyktingkrisen", "sv"),
        ("klima", "klimaforandringer", "da"),
        ("olje", "oljeprisen", "no"),
        ("koulu", "ammattikorkeakoulun", "fi"),
    ],
)
def test_a_word_meets_its_compounds(keyword, compound, language):
    assert meets(keyword, compound, language)


@pytest.mark.parametrize(
    ("keyword", "word"),
    [
        ("Schaf", "Wirtschaft"),
        ("Lust", "Verlust"),
        ("Rat", "Apparat"),
        ("Ei", "Polizei"),
        ("Ohr", "Rohr"),
        ("Tee", "Komitee"),
    ],
)
def test_a_word_is_not_found_in_another_by_chance(keyword, word):
    assert not meets(keyword, word, "de", ["de"])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("München", "Muenchen"),
        ("München", "Munchen"),
        ("Århus", "Aarhus"),
        ("bœuf", "boeuf"),
        ("sécurité", "securite"),
        ("Straße", "STRASSE"),
        ("Łódź", "Lodz"),
        ("Tromsø", "Tromso"),
        ("İstanbul", "istanbul"),
        ("IŞIK", "ışık"),
        ("sağlık", "saglik"),
        ("Đồng Hới", "Dong Hoi"),
        ("ёлка", "елка"),
        ("ΟΔΟΣ", "οδός"),
        ("أسعار", "اسعار"),
        ("مدرسة", "مدرسه"),
        ("کتاب", "كتـــاب"),
        ("שָׁלוֹם", "שלום"),
        ("ज़मीन", "जमीन"),
        ("經濟", "经济"),
        ("e-mail", "email"),
    ],
)
@pytest.mark.parametrize("language", ["en", "de", "tr"])
def test_all_spellings_meet_both_ways(one, other, language):
    assert meets(one, other, language) and meets(other, one, language)


def test_only_a_written_umlaut_is_spelled_out():
    assert not meets("poet", "pot", "en") and not meets("due", "du", "en")


@pytest.mark.parametrize(
    ("keyword", "forms", "language"),
    [
        ("اقتصاد", "الاقتصاد والاقتصاد بالاقتصاد للاقتصاد واقتصاد اقتصادها", "ar"),
        ("النفط", "نفط ونفط لنفط كالنفط", "ar"),
        ("رياضة", "الرياضة الرياضات والرياضه", "ar"),
        ("מלחמה", "המלחמה במלחמה ולמלחמה שבמלחמה מלחמות", "he"),
        ("הממשלה", "ממשלה לממשלה", "he"),
    ],
)
def test_clitics_hide_no_word(keyword, forms, language):
    assert [form for form in forms.split() if not meets(keyword, form, language)] == []
