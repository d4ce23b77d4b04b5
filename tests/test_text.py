"""Our readers of dates, sentences and words."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightschool.language.dates import mentions, with_dates
from nightschool.language.sentences import passages, sentences
from nightschool.language.words import terms

WEDNESDAY = date(2026, 6, 10)


@pytest.mark.parametrize(
    ("text", "future", "first", "last"),
    [
        ("yesterday", False, "2026-06-09", "2026-06-09"),
        ("the day after tomorrow", True, "2026-06-12", "2026-06-12"),
        ("last night", False, "2026-06-09", "2026-06-09"),
        ("three days ago", False, "2026-06-07", "2026-06-07"),
        ("in two weeks", True, "2026-06-24", "2026-06-24"),
        ("last week", False, "2026-06-01", "2026-06-07"),
        ("next month", True, "2026-07-01", "2026-07-31"),
        ("by Friday", True, "2026-06-12", "2026-06-12"),
        ("on Friday", False, "2026-06-05", "2026-06-05"),
        ("next Friday", True, "2026-06-19", "2026-06-19"),
        ("last Wednesday", False, "2026-06-03", "2026-06-03"),
        ("by the end of the month", True, "2026-06-30", "2026-06-30"),
        ("in March", False, "2026-03-01", "2026-03-31"),
        ("in March", True, "2027-03-01", "2027-03-31"),
        ("on 3rd of May", True, "2027-05-03", "2027-05-03"),
        ("on Dec 24", False, "2025-12-24", "2025-12-24"),
        ("May 8, 2023", False, "2023-05-08", "2023-05-08"),
        ("October 2023", False, "2023-10-01", "2023-10-31"),
        ("in 2019", False, "2019-01-01", "2019-12-31"),
        ("2024-02-29", False, "2024-02-29", "2024-02-29"),
        ("05.01.2024", False, "2024-01-05", "2024-01-05"),
        ("25/12/2024", False, "2024-12-25", "2024-12-25"),
    ],
)
def test_a_phrase_covers_its_days(text, future, first, last):
    (found,) = mentions(text, WEDNESDAY, future=future)
    assert (str(found.first), str(found.last)) == (first, last)


@pytest.mark.parametrize("text", ["you may sit", "room 2019", "every Friday", "on Fridays", "05/06/2024", "2024-02-31"])
def test_what_is_no_date_or_has_two_readings_is_left_alone(text):
    assert list(mentions(text, WEDNESDAY)) == []


@pytest.mark.parametrize(
    ("text", "dated"),
    [
        ("I moved house last month", "I moved house last month (2026-05)"),
        ("I started on Monday", "I started on Monday (2026-06-08)"),
        ("I'm moving on Monday", "I'm moving on Monday (2026-06-15)"),
        ("My birthday is 3 May", "My birthday is 3 May"),
        ("Bin day is Monday", "Bin day is Monday"),
    ],
)
def test_a_date_is_added_unless_the_day_comes_round_again(text, dated):
    assert with_dates(text, WEDNESDAY) == dated


DATE_WORDS = st.sampled_from(
    [
        "in",
        "of",
        "last",
        "next",
        "the",
        "end",
        "0",
        "31",
        "999",
        "a",
        "years",
        "ago",
        "May",
        "feb",
        "29",
        "2024",
        "Friday",
        "week",
        "İ",
        ",",
        "/",
        ".",
        "-",
    ]
)


@given(st.lists(DATE_WORDS, max_size=8).map(" ".join), st.dates(date(1900, 1, 1), date(2999, 1, 1)), st.booleans())
def test_any_mention_is_a_span_of_the_text_and_of_time(text, today, future):
    assert all(m.first <= m.last and text[m.start : m.end].strip() for m in mentions(text, today, future=future))


@given(st.text(st.sampled_from('aB .!?\n"。')), st.integers(2, 30))
def test_splitting_loses_nothing_but_space(text, size):
    for pieces in (sentences(text), passages(text, size)):
        assert "".join("".join(pieces).split()) == "".join(text.split())
        assert all(piece in text for piece in pieces)
    assert all(len(piece) <= size for piece in passages(text, size))


def test_titles_and_decimals_end_no_sentence():
    assert sentences("Dr. Vale paid 3.50 e.g. today. Thanks!") == ["Dr. Vale paid 3.50 e.g. today.", "Thanks!"]


def test_terms_ignore_case_accents_endings_and_stop_words():
    assert terms("The RUNNING cafés of Łódź use C#") == ["run", "cafe", "lodz", "use", "c#"]
