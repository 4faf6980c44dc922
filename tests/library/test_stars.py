import random

import numpy as np
import pytest
from scipy.sparse import csr_array

from library.streams import documents, events, play, profile
from starsieve import Filter
from starsieve.matching.layout import VERTICES
from starsieve.stars.offline import star_cover
from starsieve.stars.online import StarCover


def assert_star_cover(neighbours, centres):
    assert centres <= set(neighbours)
    for vertex, around in neighbours.items():
        if vertex in centres:
            assert not around & centres
        else:
            assert any(len(neighbours[centre]) >= len(around) for centre in around & centres)


def figure_1(neighbours):
    centres, unmarked = set(), set(neighbours)
    while unmarked:
        centre = min(unmarked, key=lambda vertex: (-len(neighbours[vertex]), vertex))
        centres.add(centre)
        unmarked -= {centre, *neighbours[centre]}
    return centres


def random_graph(seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.random((90, 90)) < rng.choice([0.01, 0.05, 0.3]), 1)
    matrix = upper | upper.T
    return csr_array(matrix), {vertex: set(np.flatnonzero(row).tolist()) for vertex, row in enumerate(matrix)}


@pytest.mark.parametrize("seed", range(10))
def test_off_line_cover_is_that_of_figure_1(seed):
    adjacency, neighbours = random_graph(seed)
    assert set(np.flatnonzero(star_cover(adjacency)).tolist()) == figure_1(neighbours)


@pytest.mark.parametrize("seed", range(10))
def test_invariant_holds_after_every_insert_and_delete(seed):
    rng = random.Random(seed)
    adjacency, neighbours = random_graph(seed)
    cover, density = StarCover.of(adjacency), rng.choice([0.02, 0.1, 0.5])
    for _ in range(300):
        if neighbours and rng.random() < 0.45:
            gone = rng.choice([*cover.centres().tolist(), rng.choice(list(neighbours))])
            cover.delete(gone)
            for other in neighbours.pop(gone):
                neighbours[other].remove(gone)
        else:
            around = {other for other in neighbours if rng.random() < density}
            vertex = cover.insert(sorted(around))
            neighbours[vertex] = around
            for other in around:
                neighbours[other].add(vertex)
        assert_star_cover(neighbours, set(cover.centres().tolist()))
    for vertex, around in neighbours.items():
        assert set(cover.neighbours(vertex).tolist()) == around
        assert cover.centre_of(vertex) in {vertex, *around} and cover.is_centre(cover.centre_of(vertex))


def graph_of(report):
    neighbours = {vertex: set() for vertex in range(len(report.vertices))}
    for one, other in report.edges:
        neighbours[one].add(other), neighbours[other].add(one)
    return neighbours, {i for i, vertex in enumerate(report.vertices) if vertex.center}


def test_every_profile_keeps_a_bounded_star_cover():
    sieve, stream = Filter(), events(2500, 11)
    for start in range(0, len(stream), 150):
        play(sieve, stream[start : start + 150])
        for name in sieve.profile_ids():
            report = sieve.report(name)
            assert len({str(vertex.doc_id) for vertex in report.vertices}) == len(report.vertices) <= VERTICES
            assert_star_cover(*graph_of(report))


def test_old_unjudged_vertices_leave_first():
    sieve = Filter()
    sieve.put_profile(profile("grain"))
    judged, unjudged = sieve.process(documents(100))[:2]
    sieve.feedback("grain", judged.doc_id, True)
    assert len(sieve.process(documents(4000, 1, "later"))) > VERTICES
    held = {vertex.doc_id for vertex in sieve.report("grain").vertices}
    assert judged.doc_id in held and unjudged.doc_id not in held
