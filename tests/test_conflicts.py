"""How statements are read as claims, and how a new one stands to an old one."""

import csv
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightschool.language.comparing.claims import read_claim
from nightschool.language.comparing.conflicts import Relation, relate
from nightschool.language.dates import with_dates
from nightschool.language.embedder import DEFAULT_MODEL, Encoder

SAME, REPLACES, UNSURE, BOTH = Relation
TRAINING = Path(__file__).parent.parent / "training"
SIMILARITIES = (0.0, 0.5, 0.99)


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.fixture(scope="module")
def encode():
    return Encoder(DEFAULT_MODEL).encode


@pytest.mark.parametrize(
    ("text", "subject", "attribute"),
    [
        ("I'm Ana", "user", "name"),
        ("Hi, I’m Ana Ruiz and I keep bees", "user", "name"),
        ("I'm Ana, a nurse from Leeds", "user", "name"),
        ("I'm Brian O'Neill", "user", "name"),
        ("call me wren", "user", "name"),
        ("My name is Jean-Luc.", "user", "name"),
        ("my name's Kwame", "user", "name"),
        ("You can call me Dr. Vale", "user", "name"),
        ("I'm based in Leeds", "user", "location"),
        ("i live in truro", "user", "location"),
        ("I moved back to Rome", "user", "location"),
        ("I moved from Rome to Oslo last year", "user", "location"),
        ("I live in a flat in Ghent", "user", "location"),
        ("I work at Norvik", "user", "employer"),
        ("I'm a nurse", "user", "job"),
        ("I'm 34 years old", "user", "age"),
        ("I'm vegan", "user", "diet"),
        ("My address is 4 Mill Lane", "user", "address"),
        ("I live at 12 Elm Street", "user", "address"),
        ("i moved to oslo", "user", "location"),
        ("My phone number is 555 0142", "user", "phone"),
        ("My email is jo@mail.example", "user", "email"),
        ("My desk is on floor 2", "user", "desk"),
        ("My favourite colour is ochre", "user", "favourite colour"),
        ("My dog's name is Rex", "user", "dog name"),
        ("My sister lives in Perth", "user", "sister location"),
        ("Sam is my doctor", "user", "doctor"),
        ("Never mention pricing", "user", None),
        ("We use pnpm", "team", None),
        ("We're based in Hull", "team", "location"),
        ("Noor speaks Urdu", "noor", None),
        ("Alex Kim lives in Zürich", "alex kim", "location"),
        ("Alex Kim's knee is injured", "alex kim", "knee"),
        ("Will is a nurse", "will", "job"),
    ],
)
def test_a_claim_says_whom_it_is_about_and_which_attribute(text, subject, attribute):
    assert read_claim(text)[:2] == (subject, attribute)


@pytest.mark.parametrize(
    "text",
    [
        "I'm tired",
        "I'M EXHAUSTED",
        "I'm Irish",
        "I'm Brazilian",
        "I'm Nigerian",
        "I'm Lebanese",
        "I'm Buddhist",
        "I'm Diabetic",
        "I'm CTO",
        "I'm Ana's brother",
        "I'm Head of Sales",
        "I'm Microsoft certified",
        "I'm not Ana",
        "call me when it's done",
        "Call me tomorrow",
        "Call me back",
        "Call me at 5",
        "Call me Ana if my boss is listening",
        "Call me a taxi",
        "Don't call me Bob",
        "My name is hard to spell",
        "My name is on the lease",
        "My username is wren",
        "I go by train",
        "I used to live in Bath",
        "I don't live in York",
        "I want to live in Lisbon",
        "I live in a small flat",
        "I live in fear of audits",
        "I live in the terminal",
        "I moved to Linux",
        "I moved to decaf",
        "I live at 12 Elm Street",
        "If I moved to Oslo, I would cycle",
    ],
)
def test_look_alikes_are_never_the_users_name_or_location(text):
    assert read_claim(text).attribute not in ("name", "location")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I enjoy olives", "I can't stand olives now"),
        ("I enjoy olives", "I can’t stand olives"),
        ("My desk is on floor 2", "My desk is on floor 5 now"),
        ("My desk is on floor 5 now", "Sorry, my desk is on floor 6"),
        ("I live in Rome", "I moved to Oslo"),
        ("I moved to Oslo", "I moved back to Rome"),
        ("We use npm", "We use pnpm now"),
        ("Always sign off as Mike", "Sign off as Coach Mike from now on"),
        ("Use tabs", "Use spaces, not tabs"),
        ("Use npm", "Use pnpm"),
        ("Use tabs for indentation", "Use spaces for indentation"),
        ("Reply in English", "Reply in French"),
        ("I live at 12 Elm Street", "I live at 9 Harbour Lane"),
        ("i live in leeds", "i moved to oslo"),
    ],
)
@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_what_cannot_both_hold_replaces_in_either_order_of_arrival(old, new, similarity):
    assert relate(new, old, similarity) is REPLACES
    assert relate(old, new, similarity) is REPLACES


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Noor speaks Urdu", "Noor speaks Dutch"),
        ("Noor speaks Dutch", "Ivo speaks Dutch"),
        ("Sam is my doctor", "Sam is my landlord"),
        ("I like jazz", "I like rock"),
        ("I have a cat", "I have a dog"),
        ("Order 1 ships to Leeds", "Order 2 ships to York"),
        ("Ticket 14 is about login", "Ticket 15 is about billing"),
        ("Check dashboard 1", "Check dashboard 2"),
        ("Use tabs for Go", "Use spaces for Python"),
    ],
)
@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_lists_of_similar_things_stay_without_a_question(old, new, similarity):
    assert relate(new, old, similarity) is BOTH
    assert relate(old, new, similarity) is BOTH


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_a_rewording_is_the_same(similarity):
    assert relate("Keep your replies brief", "Keep replies short", similarity) is SAME


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Marta owns the billing service", "The billing service is owned by Marta"),
        ("I play the cello", "I'm a cello player"),
        ("I can't stand cilantro", "cilantro is something i really dislike"),
        ("Keep functions short", "Functions shouldn't be long"),
        ("Never commit to master", "dont make commits straight onto the master branch"),
        ("I am lactose intolerant", "i am lactose intolerent"),
        ("Ask before deleting files", "Never delete files without asking"),
        ("I never eat meat", "meat is a thing I never eat"),
        ("Use Celsius", "Give temperatures in Celsius"),
        ("We open at nine", "we open at 9am"),
    ],
)
def test_a_paraphrase_is_the_same_in_either_order(old, new):
    assert relate(new, old, 0.7) is relate(old, new, 0.7) is SAME


@pytest.mark.parametrize(
    ("old", "new"), [("We use gift cards", "We give gift cards"), ("The class is at 10", "The class is at 10pm")]
)
def test_a_near_paraphrase_that_says_something_else_is_not_merged(old, new):
    assert relate(new, old, 0.9) is not SAME


def test_a_free_paraphrase_is_not_merged_when_the_vectors_disagree():
    assert relate("I'm a cello player", "I play the cello", 0.1) is not SAME


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We use Jest for testing", "We use Vitest for testing"),
        ("Write scripts in Python", "Write scripts in Ruby"),
        ("Use tabs for indentation", "Indent with 4 spaces"),
        ("Indent with 2 spaces", "Use tabs for indentation"),
        ("I prefer tabs for indentation", "Indent with 4 spaces"),
        ("Use tabs", "Indent using 2 spaces"),
        ("We deploy to AWS", "We deploy to Azure"),
        ("I live at 12 Elm Street", "I moved to Oslo"),
    ],
)
def test_a_rival_choice_that_may_also_hold_is_asked_about_without_a_model(old, new):
    assert relate(new, old, 0.0) is UNSURE


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I have a dog", "I want a dog"),
        ("I visit my dad on Sundays", "My dad visits me on Sundays"),
        ("The gateway calls the auth service", "The gateway is called by the auth service"),
        ("I'm a piano teacher", "I have a piano teacher"),
        ("No emojis in code", "No emojis"),
        ("Use tabs for Go", "Use tabs"),
        ("I have a dog", "I have a dog and a cat"),
        ("I live in Truro", "I live in north Truro"),
        ("Always add tests", "Always run tests"),
        ("Run lint before tests", "Run tests before lint"),
        ("I have 2 cats and 3 dogs", "I have 3 cats and 2 dogs"),
        ("The fee is $5", "The fee is £5"),
        ("Set the offset to 5", "Set the offset to -5"),
        ("I know C", "I know C++"),
        ("Ana manages Bo", "Bo manages Ana"),
        ("Turn logging on", "Turn logging off"),
        ("I work from home on Fridays", "I work from home"),
        ("I was a smoker", "I am a smoker"),
        ("Never use emojis in invoices", "Never use emojis"),
        ("I cancelled the gym", "I sold the gym"),
        ("der Hund beißt den Mann", "der Mann beißt den Hund"),
    ],
)
def test_high_similarity_does_not_merge_what_differs(old, new):
    assert relate(new, old, 0.99) is not SAME


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Rome and I keep bees", "I moved to Oslo"),
        ("I like olives and capers", "I hate olives now"),
        ("I live in Rome", "I moved to decaf"),
        ("I live in Italy", "I live in Rome"),
        ("My sister lives in Perth", "My sister lives in Hobart"),
        ("Use tabs", "Use spaces for now"),
    ],
)
def test_a_replacement_that_could_lose_something_true_is_asked_about(old, new):
    assert relate(new, old, 0.5) is UNSURE


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Truro", "I'm not in Truro"),
        ("I live in Truro", "I don't work at Truro"),
        ("I work at Norvik", "I joined Toastmasters"),
        ("I use emojis", "Never use emojis"),
        ("My son is 6", "My son is 9"),
        ("My manager is Priya", "My manager is in Paris"),
        ("My wife is Ines", "My wife is Brazilian"),
        ("My favourite mug is blue", "My favourite mug is broken"),
        ("When I drive, keep it short, never use lists", "Never use lists"),
        ("Owen is divorced", "Owen is single"),
        ("Use tabs for Java", "Use tabs for Python from now on"),
        ("Our York office has 5 desks", "Our New York office has 9 desks"),
        ("Review ticket 14", "Review ticket 15 now"),
        ("We use npm", "We use Redis now"),
        ("My cat is 14", "I have 2 cats"),
    ],
)
def test_a_near_miss_loses_nothing(old, new):
    assert relate(new, old, 0.9) in (UNSURE, BOTH)


ANNOUNCED = [
    ("Never use emojis", "You can use emojis now"),
    ("Never push to main", "It's fine to push to main now"),
    ("Don't mention prices", "Actually, feel free to mention prices"),
    ("Avoid semicolons", "You're allowed to use semicolons again"),
    ("Do not book early flights", "Now you may book early flights"),
    ("Always cc Dana on invoices", "You don't need to cc Dana anymore"),
    ("Always run the linter", "You no longer have to run the linter"),
    ("Always attach the receipt", "There's no need to attach the receipt any more"),
    ("I work at Monzo", "I just started a new job at Stripe"),
    ("I work for Norvik", "I got a new role with Halden Foods"),
    ("I work at Norvik", "I started working for Halden two weeks ago"),
    ("I work at Norvik", "I joined Halden as a data analyst"),
    ("I work at Monzo", "I quit my job"),
    ("I work at Monzo", "I left Monzo"),
    ("I work at Norvik", "I left my job at Norvik yesterday"),
    ("I work at Norvik", "I got laid off last month"),
    ("I work at Norvik", "I left Norvik and joined Halden"),
    ("My manager is Ines", "Karl is my new manager"),
    ("Our accountant is Bea", "Tariq is our new accountant"),
    ("My name is Tom", "my name is spelled Thom"),
    ("I'm Sara", "My name's actually spelt Sarah"),
    ("My desk is in room 40 now", "Oops, my desk is in room 41"),
    ("My desk is in room 40", "sorry my desk is in room 41"),
    ("Be professional", "I prefer a friendly, casual tone now"),
    ("Always cc Dana on invoices", "Stop cc'ing Dana"),
    ("My flight is at 6pm", "whoops my flight is at 7pm"),
    ("The budget is $400", "My bad - the budget is $450"),
    ("My son is 6", "I mean, my son is 7"),
    ("Our office is on floor 3", "Oops, typo: our office is on floor 4"),
    ("My locker is number 12", "my locker is 40 now"),
    ("My parking space is #7", "My parking space is 19 now"),
    ("Our standup is at 9am", "Standup moved to 10am"),
    ("The retro is at 3pm", "Retro has been moved to 4:30pm"),
    ("I drive a Golf", "I sold the Golf and bought a Tesla"),
    ("I ride a Vespa", "I sold my Vespa"),
    ("I prefer concise replies.", "I want long, detailed answers from now on"),
    ("I like long and thorough answers", "Keep it brief from now on"),
    ("I prefer a formal tone", "Be more casual going forward"),
    ("Keep your tone casual", "I'd like formal replies now"),
]
SUGGESTED = [
    ("I work at Monzo", "I joined Stripe last week"),  # It could as well be a club.
    ("I work at Norvik", "I retired last year"),
    ("I work at Norvik", "I have a new job"),
    ("I'm a nurse", "I quit my job"),
    ("I'm vegetarian", "I eat meat again now"),
    ("I'm vegan", "I started eating eggs"),
    ("Never use emojis in invoices", "You can use emojis now"),
    ("Use tabs", "You can use spaces now"),
    ("I prefer short casual replies", "Give detailed answers from now on"),
]


@pytest.mark.parametrize(
    ("old", "new", "relation"), [(*pair, REPLACES) for pair in ANNOUNCED] + [(*pair, UNSURE) for pair in SUGGESTED]
)
def test_an_announced_change_replaces_or_is_asked_about_where_both_may_hold(old, new, relation):
    assert "changed" in read_claim(new).cues
    assert {relate(new, old, similarity) for similarity in SIMILARITIES} == {relation}


@pytest.mark.parametrize("when", ["yesterday", "last week", "last month", "last year", "3 years ago"])
@pytest.mark.parametrize("news", ["I joined Halden", "I left Norvik", "I quit my job", "I got a job at Halden"])
def test_a_resolved_date_changes_no_relation(news, when):
    plain = f"{news} {when}"
    dated = with_dates(plain, date(2026, 6, 10))
    assert dated != plain
    for other in ("I work at Norvik", "I work at Halden", "I have 2 cats", plain):
        assert relate(dated, other, 0.5) is relate(plain, other, 0.5)
        assert relate(other, dated, 0.5) is relate(other, plain, 0.5)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Never use emojis", "You can use emojis in Slack"),
        ("Always cc Dana", "You don't need to cc Dana on drafts anymore"),
        ("You can use emojis", "Always use emojis"),
        ("No need to add comments", "Never add comments"),
        ("I work at Norvik", "I started a second job at Halden"),
        ("I work at Norvik", "I joined Halden as a student"),
        ("I work at Norvik", "I quit my job at Halden"),
        ("I work at Norvik", "My brother quit his job"),
        ("I work at Norvik", "I cancelled the job"),
        ("I live in Rome", "I left Rome yesterday and got home late"),
        ("I drive a Golf", "I stopped the Golf"),
        ("I work at Norvik", "I nearly lost my job"),
        ("I drive a Golf", "I left the Golf at the airport"),
        ("My name is Tom", "My name is spelled incorrectly"),
        ("My friend is Ines", "Karl is my new friend"),
        ("I prefer concise replies", "Give detailed answers about tax from now on"),
        ("I prefer concise replies", "Be formal from now on"),
        ("I like short stories", "I want long answers from now on"),
        ("My exam is tomorrow (2026-06-11)", "My exam is tomorrow (2026-09-02)"),
    ],
)
def test_what_only_sounds_like_a_change_loses_nothing(old, new):
    assert {relate(new, old, similarity) for similarity in SIMILARITIES} <= {UNSURE, BOTH}


def test_a_replacement_between_unrelated_texts_is_asked_about():
    assert relate("I moved to Zotero", "I live in Rome", 0.1) is UNSURE


@pytest.mark.parametrize(("with_model", "caught", "merged"), [(True, 0.8, 0.7), (False, 0.6, 0.3)])
def test_rates_on_the_labelled_pairs(encode, with_model, caught, merged):
    labels, olds, news = zip(*rows(TRAINING / "pairs.tsv")[1:], strict=True)
    similarities = (encode(olds) * encode(news)).sum(axis=1) * with_model
    found = defaultdict(Counter)
    for label, old, new, similarity in zip(labels, olds, news, similarities.tolist(), strict=True):
        found[label][relate(new, old, similarity)] += 1 / labels.count(label)
    assert found["replaces"][REPLACES] + found["replaces"][UNSURE] >= caught
    assert found["replaces"][REPLACES] >= 0.35
    assert found["same"][SAME] >= merged
    assert found["both"][UNSURE] <= 0.25
    assert found["replaces"][SAME] == found["both"][SAME] == found["both"][REPLACES] == 0


def test_nearest_neighbours_are_rarely_asked_about_and_hardly_ever_lost(encode):
    examples = rows(TRAINING / "statements" / "business.tsv")
    texts = sorted({row[1] for row in examples if row[0] in ("fact", "preference", "rule")})
    vectors = encode(texts)
    found = Counter(
        relate(text, texts[other], float(scores[other]))
        for text, scores in zip(texts, vectors @ vectors.T, strict=True)
        for other in scores.argsort()[-11:-1]
    )
    assert found[UNSURE] / found.total() <= 0.025
    assert (found[SAME] + found[REPLACES]) / found.total() <= 0.001


WORDS = "I I'm my We the is not never now , . and to from in call me moved live Ana Oslo 2 tabs prefer sorry also name"
phrases = st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join)
texts = phrases | st.text(st.characters(codec=None), max_size=200)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(texts, texts, st.floats(-1, 1))
def test_any_text_has_a_subject_and_a_relation_and_repeats_itself(new, old, similarity):
    assert read_claim(new).subject
    assert relate(new, old, similarity) in Relation
    assert relate(new, new, similarity) is SAME


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(rows(TRAINING / "pairs.tsv")[1:]), st.sampled_from(["Quill", "otter", "not"]), st.floats(0, 1))
def test_a_paraphrase_with_a_further_name_noun_or_denial_is_never_merged(row, word, similarity):
    first, rest = row[2].split(" ", 1)
    if relate(row[2], row[1], similarity) is SAME and row[2] != row[1]:
        assert relate(f"{first} {word} {rest}", row[1], similarity) is not SAME


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(rows(TRAINING / "pairs.tsv")[1:]), st.integers(1000, 9999), st.floats(0, 1))
def test_a_statement_with_a_further_number_is_never_merged(row, number, similarity):
    assert relate(f"{row[1].rstrip('.')} {number}", row[1], similarity) is not SAME
