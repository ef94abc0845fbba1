import os

import pytest

from tests.support.commands import git, run_json


@pytest.fixture
def review(repository):
    """Commits some files, writes others over them or moves some, and reviews the difference."""

    def answer(before, after, moves=()):
        repository.write(before)
        git("init")
        git("add", ".")
        git("commit", "-m", "Start")
        repository.write(after)
        for old, new in moves:
            os.renames(old, new)
        arguments = ("explain", ".", "--base=git:HEAD")
        return run_json(*arguments, status=None, sources=repository.sources)

    return answer


@pytest.fixture
def reasons_for(review):
    """Gives the reasons why a change, which brings no error, is not checked in full."""

    def reasons(before, after):
        answer = review(before, after)
        assert answer["verdict"].startswith("Not checked" if answer["unchecked"] else "Passes")
        return [entry["reason"] for entry in answer["unchecked"]]

    return reasons
