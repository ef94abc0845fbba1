import pytest

from tests.support.commands import git, run_json


@pytest.fixture
def review(repository):
    """Commits some files, writes others over them, and reviews the difference."""

    def answer(before, after):
        repository.write(before)
        git("init")
        git("add", ".")
        git("commit", "-m", "Start")
        repository.write(after)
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
