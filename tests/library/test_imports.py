import starsieve


def test_every_public_name_loads():
    assert all(getattr(starsieve, name).__name__ == name for name in starsieve.__all__)
