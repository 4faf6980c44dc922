"""Writes the saved library of the present format: `PYTHONPATH=tests python tests/organiser/make_fixture.py`."""

from pathlib import Path

from organiser.subjects import three_subjects
from starsieve.organiser.library import Library
from starsieve.organiser.saved import FORMAT

if __name__ == "__main__":
    library = Library(three_subjects())
    library.view([1])
    library.save(Path(__file__).with_name(f"format-{FORMAT}.library"))
