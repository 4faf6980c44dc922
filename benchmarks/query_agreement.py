"""Whether random queries match the same English documents here as in tantivy.

python benchmarks/query_agreement.py DATA

The meanings differ on purpose where punctuation joins words (e-mail, U.S., C++), so both read it as a space.
And a stop word is no inflection of anything here (its, it), so such words are asked for in quotes.
"""

import argparse
import random
import re
from pathlib import Path

import Stemmer
import tantivy
from labelled_corpora import read_rows
from tantivy import Occur, Query

from starsieve.messages import Profile
from starsieve.query.conditions import compile_conditions
from starsieve.query.index import ConditionIndex
from starsieve.text.analysis import analyse, unpack
from starsieve.text.pages import accept
from starsieve.text.stop_words import STOP_WORDS

BATCH = 500
stem = Stemmer.Stemmer("english").stemWord
STOP_STEMS = set(map(stem, STOP_WORDS))
OCCURS = {"AND": (Occur.Must, Occur.Must), "OR": (Occur.Should, Occur.Should), "NOT": (Occur.Must, Occur.MustNot)}


class Peer:
    """Holds each text twice: as written, and stemmed."""

    def __init__(self, documents: list[dict]) -> None:
        builder = tantivy.SchemaBuilder().add_integer_field("number", stored=True, fast=True)
        for name in ("title", "text"):
            builder = builder.add_text_field(name).add_text_field(f"{name}_stems", tokenizer_name="en_stem")
        self.schema = builder.build()
        self.index = tantivy.Index(self.schema)
        writer = self.index.writer(num_threads=1)
        for number, each in enumerate(documents):
            texts = {f"{name}{kind}": each[name] for name in ("title", "text") for kind in ("", "_stems")}
            writer.add_document(tantivy.Document(number=number, **texts))
        writer.commit()
        self.index.reload()

    def matching(self, query: Query) -> set[int]:
        searcher = self.index.searcher()
        return {searcher.doc(address)["number"][0] for _, address in searcher.search(query, searcher.num_docs).hits}

    def random_query(self, rng: random.Random, words: list[str], depth: int) -> tuple[str, Query]:
        """Made of a document's words, in both languages."""
        if depth and rng.random() < 0.7:
            operator, sides = rng.choice([*OCCURS]), [self.random_query(rng, words, depth - 1) for _ in range(2)]
            clauses = [(occur, query) for occur, (_, query) in zip(OCCURS[operator], sides, strict=True)]
            return f"({sides[0][0]} {operator} {sides[1][0]})", Query.boolean_query(clauses)
        at, distance = rng.randrange(len(words) - 5), rng.randrange(5)
        word, phrase, other = words[at], words[at : at + rng.choice([2, 3])], words[at + rng.randrange(1, 6)]
        kinds = [
            (f'"{word}"', lambda name: [Query.term_query(self.schema, name, word)])
            if stem(word) in STOP_STEMS
            else (word, lambda name: [self.index.parse_query(word, [f"{name}_stems"])]),
            (f'"{" ".join(phrase)}"', lambda name: [Query.phrase_query(self.schema, name, phrase)]),
            (f"{word[:4]}*", lambda name: [Query.regex_query(self.schema, name, f"{word[:4]}.*")]),
            (f"*{word[-4:]}", lambda name: [Query.regex_query(self.schema, name, f".*{word[-4:]}")]),
            (
                f'("{word}" NEAR/{distance} "{other}")',
                lambda name: [
                    Query.phrase_query(self.schema, name, pair, distance) for pair in ([word, other], [other, word])
                ],
            ),
        ]
        text, queries = rng.choice(kinds[:-1] if word == other else kinds)  # in tantivy a word is near itself
        names = rng.choices([["title", "text"], ["title"]], [9, 1])[0]
        clauses = [(Occur.Should, query) for name in names for query in queries(name)]
        return text if "text" in names else f"title:{text}", Query.boolean_query(clauses)


def compare(rows: list[dict], count: int, seed: int = 0) -> dict[str, tuple[set[int], set[int]]]:
    """For each query, the documents that match here and those that match in tantivy."""
    documents = [
        {name: re.sub(r"[^A-Za-z0-9]+|\w{40,}", " ", row.get(name) or "") for name in ("title", "text")} for row in rows
    ]
    rng, peer, index = random.Random(seed), Peer(documents), ConditionIndex()
    sources = [words for each in documents if len(words := re.findall(r"\b[a-z]+\b", each["text"].lower())) > 10]
    queries = dict(peer.random_query(rng, rng.choice(sources), rng.randrange(4)) for _ in range(count))
    for row, text in enumerate(queries):
        index.put(row, compile_conditions(Profile("peer", query=text)))
    ours: list[set[int]] = [set() for _ in queries]
    for first in range(0, len(documents), BATCH):
        pages = [accept(each | {"language": "en"}) for each in documents[first : first + BATCH]]
        for pair in index.find(pages, unpack(analyse(pages))).queried.tolist():
            ours[pair & 2**32 - 1].add(first + (pair >> 32))
    return {text: (found, peer.matching(query)) for (text, query), found in zip(queries.items(), ours, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="holds NAME/docs.jsonl.gz")
    parser.add_argument("--corpus", default="reuters")
    parser.add_argument("--documents", type=int, default=3000)
    parser.add_argument("--queries", type=int, default=1000)
    options = parser.parse_args()
    results = compare(read_rows(options.data, options.corpus)[: options.documents], options.queries)
    differing = {text: (ours - theirs, theirs - ours) for text, (ours, theirs) in results.items() if ours != theirs}
    for text, (only_ours, only_theirs) in sorted(differing.items(), key=lambda each: len(each[0])):
        print(f"{len(only_ours):5} only here {len(only_theirs):5} only in tantivy  {text}")
    shared, either = (sum(len(join(*found)) for found in results.values()) for join in (set.intersection, set.union))
    print(f"{len(results) - len(differing)} of {len(results)} queries agree, and {shared:,} of {either:,} matches")


if __name__ == "__main__":
    main()
