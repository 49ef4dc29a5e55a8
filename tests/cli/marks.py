"""Parameters that only some runs take. .pytest.ini says what each mark means."""

import pytest
from support import SIMPLE_FILE_SYSTEM

with_each_kind_of_draft = pytest.mark.parametrize(
    "env", [{}, SIMPLE_FILE_SYSTEM], ids=["unnamed drafts", "named drafts"]
)


def if_full(*values):
    return [pytest.param(value, marks=pytest.mark.full) for value in values]


def if_thorough(*values):
    return [pytest.param(value, marks=pytest.mark.thorough) for value in values]
