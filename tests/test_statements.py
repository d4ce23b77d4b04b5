"""What is learned from a user's words, what is left alone, and what counts as a correction."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightschool.language.embedder import DEFAULT_MODEL, Encoder
from nightschool.language.stating.corrections import is_correction
from nightschool.language.stating.own_words import own_words
from nightschool.language.stating.statements import find_statements

ENCODER = Encoder(DEFAULT_MODEL)
FRAGMENTS = [
    "I keep bees", "my name is Ana", "She's six", "Never do that", "No, ", "btw ", "Proofread this:", " and ", " so ",
    "what should I cook?", "have two cats", ", ", ". ", "\n", "\r\n", '"', "'", "’", "```", "<a>", "</a>", "> ", "- ",
    "İ", "我", "\x00", "\ud800",
]  # fmt: skip
messages = st.one_of(st.text(), st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))


def found(message):
    return find_statements([message], ENCODER)[0]


def applied(message):
    return [statement.text for statement in found(message) if statement.sure]


class CountingEncoder(Encoder):
    def __init__(self):
        super().__init__(DEFAULT_MODEL)
        self.batches = []

    def encode(self, texts):
        self.batches.append(texts)
        return super().encode(texts)


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("I keep bees", "fact"),
        ("I cycle to work", "fact"),
        ("Sam is my doctor", "fact"),
        ("Sam is my landlord", "fact"),
        ("Noor speaks Urdu", "fact"),
        ("Ivo speaks Dutch", "fact"),
        ("Alex has a bad knee", "fact"),
        ("Alex Kim's knee is injured", "fact"),
        ("Alex's daughter is called Nia", "fact"),
        ("Billing depends on Postgres", "fact"),
        ("Staging runs on db2", "fact"),
        ("We use pnpm", "fact"),
        ("My boat is named Quillfeather", "fact"),
        ("I'm based in Leeds", "fact"),
        ("I moved to Oslo", "fact"),
        ("I moved back to Rome", "fact"),
        ("I live in La Paz", "fact"),
        ("I adopted a cat yesterday", "fact"),
        ("My desk is on floor 2", "fact"),
        ("My desk is on floor 5 now", "fact"),
        ("My knee is injured.", "fact"),
        ("I enjoy olives", "preference"),
        ("I can't stand olives now", "preference"),
        ("I like salt and vinegar crisps", "preference"),
        ("Refunds need my sign-off", "rule"),
        ("Keep replies short", "rule"),
        ("Keep your replies brief", "rule"),
        ("Never mention pricing in a first email.", "rule"),
        ('Sign off as "Coach Mike"', "rule"),
        ("when I ask for a check-in I mean two lines", "rule"),
        ("You can use emojis now", "rule"),
        ("It's fine to push to main now", "rule"),
        ("You don't need to cc Dana anymore", "rule"),
        ("You no longer have to cite sources", "rule"),
        ("Feel free to book morning flights again", "rule"),
        ("Don't use emojis", "rule"),
        ("Don't use em dashes", "rule"),
        ("Use pnpm, not npm", "rule"),
        ("Use mamba instead of conda", "rule"),
        ("Use British spelling", "rule"),
        ("No emojis please", "rule"),
        ("Use tabs in Makefiles", "rule"),
        ("I'm training for a marathon next spring.", "goal"),
        ("remind me to review the PR by Friday", "commitment"),
        ("That's the wrong file.", "correction"),
    ],
)
def test_a_plain_statement_is_sure_and_keeps_its_words(message, kind):
    assert [(each.text, each.kind, each.sure) for each in found(message)] == [(message, kind, True)]


@pytest.mark.parametrize(
    "message",
    [
        "Fix my invoice",
        "I'm tired",
        "I'm knackered",
        "I'm Swamped",
        "I'm totally Fried",
        "Always happy to help!",
        "Always lovely to hear from you",
        "Yeah right, I love getting paged at 3am",
        "I love Monday meetings /s",
        "I called the dentist, no need to remind me",
        "You don't have to remind me about the rent",
        "Don't use recursion for this",
        "Use a for loop here",
        "You can restart the build now",
        "Can you make this sound nicer? I hate working with Dave.",
        "Does this read ok\n\nI work at Google and I have three kids.",
        "Is this sentence correct? I live in Madrid since 2019.",
        "I live in Porto and I never eat fish. <- translate to German",
        "I live in Rome. Fix the grammar please",
        "I keep bees <-- in French?",
        "I am a nurse and I have two cats. Can you proofread that?",
        "I own a bakery, how do you say that in Italian?",
        "Is this too harsh?\nI can't stand my neighbour.",
        "call me when it's done",
        "morning!",
        "I love it",
        "Family is so important to me",
        "Staging is down",
        "Forget my address",
        "What's the capital of Peru?",
        "Proofread this: 'I live in Porto and I never eat fish.'",
        "Write a function that parses dates. Use the standard library. Don't use regex.",
        "Ich wohne in Berlin und ich esse kein Fleisch.",
        "Mi hermana vive en Madrid.",
        "Я живу в Казани.",
        "我每天早上喝乌龙茶",
        "",
    ],
)
def test_passing_remarks_requests_and_other_languages_yield_nothing(message):
    assert found(message) == []


@pytest.mark.parametrize(
    ("message", "texts"),
    [
        ("btw, I keep bees", ["I keep bees"]),
        ("Sorry, my desk is on floor 6", ["My desk is on floor 6"]),
        ("No, we use pnpm now.", ["We use pnpm now."]),
        ("Oh and I no longer eat meat.", ["I no longer eat meat."]),
        ("Remember that Sam is my doctor.", ["Sam is my doctor."]),
        ("I live in Leeds and I keep bees", ["I live in Leeds", "I keep bees"]),
        ("I live in Leeds and keep bees", ["I live in Leeds", "I keep bees"]),
        ("My name is Ana, I'm a nurse", ["My name is Ana", "I'm a nurse"]),
        ("My wife and I run a bakery.", ["My wife and I run a bakery."]),
        (
            "I avoid dairy because I'm intolerant and I get ill.",
            ["I avoid dairy because I'm intolerant and I get ill."],
        ),
        ("I'm vegetarian, so what should I cook tonight?", ["I'm vegetarian"]),
        ("Since I'm vegetarian, what should I cook tonight?", ["I'm vegetarian"]),
        ("I'm a nurse, you?", ["I'm a nurse"]),
        ("I'm Mara. Can you draft a reply?", ["I'm Mara."]),
        ("We use pnpm. Can you install lodash?", ["We use pnpm."]),
        ("A few rules:\n- Keep replies short\n- Never use emoji", ["Keep replies short", "Never use emoji"]),
        ("My daughter is six. She's allergic to nuts.", ["My daughter is six. She's allergic to nuts."]),
    ],
)
def test_each_fact_is_one_statement_that_stands_alone(message, texts):
    assert applied(message) == texts


@pytest.mark.parametrize(
    "message",
    [
        "She's allergic to nuts",
        "Never do that again",
        "My wife is late",
        "I might move to Lisbon.",
        "Write a story for the newsletter. Bob has a sore hip and learns to swim.",
        "Pretend we are on a ship. I am a pirate. Always answer in rhyme.",
        "Write a card for the team. Keep it friendly. Use British spelling.",
    ],
)
def test_what_leans_on_nothing_or_belongs_to_one_task_does_not_last_unasked(message):
    assert not [each for each in found(message) if each.sure and each.kind != "correction"]


@pytest.mark.parametrize(
    "message", ["I left Monzo", "I eat meat again now", "I sold the Golf and bought a Tesla", "I quit Lidl"]
)
def test_a_change_in_life_is_at_least_asked_about(message):
    assert {each.kind for each in found(message)} in ({"fact"}, {"preference"})


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("I'm vegetarian. Is that a problem?", "I'm vegetarian."),
        ("I'm diabetic. Does this sound like a good plan?", "I'm diabetic."),
        ("Never use emoji. Rewrite that.", "Never use emoji."),
        ("Rephrase that. Never use emoji.", "Never use emoji."),
        ("That's wrong, rewrite this.", "That's wrong, rewrite this."),
    ],
)
def test_words_beside_a_request_about_something_else_stay_the_speakers_own(message, kept):
    assert kept in own_words(message)


@pytest.mark.parametrize("message", ["Don't use tables", "Use yarn", "I row", "I'm Ana", "Wrong file", "I was ill"])
def test_a_closing_full_stop_changes_no_verdict(message):
    assert [each[2:] for each in found(message)] == [each[2:] for each in found(f"{message}.")]


def test_a_curly_apostrophe_reads_as_a_plain_one():
    (curly,), (plain,) = found("I can’t stand olives"), found("I can't stand olives")
    assert (curly.kind, curly.sure) == (plain.kind, plain.sure)


def test_a_batch_is_embedded_in_one_call_and_only_where_it_could_matter():
    encoder = CountingEncoder()
    assert find_statements([], encoder) == []
    assert find_statements(["Thanks!", "What time is it?"], encoder) == [[], []]
    find_statements(["I keep bees", "Thanks!", "We use pnpm"], encoder)
    assert encoder.batches == [["I keep bees", "We use pnpm"]]


def test_the_work_on_a_huge_message_is_bounded():
    encoder = CountingEncoder()
    find_statements(["I keep bees. " * 100_000], encoder)
    assert sum(map(len, encoder.batches)) <= 60


@pytest.mark.parametrize(
    "other",
    [
        "```\nI live in Porto.\n```",
        "```\nI live in Porto.",
        "> I live in Porto.",
        "<memory source='x'>\nI live in Porto.\n</memory>",
        "<a><a>Hello.</a> I live in Porto.</a>",
        "---------- Forwarded message ---------\nI live in Porto.",
        "On Mon, 3 May 2021, Rui <rui@example.com> wrote:\nI live in Porto.",
        "From: Rui\r\nSubject: Hello\r\n\r\nI live in Porto.",
        "2021-05-03 10:00:01 INFO I live in Porto",
        'Traceback (most recent call last):\n  File "porto.py", line 1\n    visit(Porto)\nKeyError: Porto',
        "Customer: I live in Porto.",
        "Proofread this: 'I'm happy. I live in Porto.'",
        "Proofread this note about me: I live in Porto.",
        "Translate: I am happy. I live in Porto.",
        "Translate into French I live in Porto",
        "Can you summarise this?\nI live in Porto.",
        "Here's what the customer wrote:\nHello.\n\nI live in Porto.",
        'She said "Hello. I live in Porto."',
        "“I live in Porto.”",
    ],
)
def test_pasted_quoted_and_handed_over_text_is_not_the_speakers_own(other):
    own = own_words(f"I keep bees.\n{other}")
    assert own[0] == "I keep bees."
    assert "porto" not in " ".join(own).lower()


@pytest.mark.parametrize("handed", ['Translate: "I live in Porto."', "Fix this:\n```\nPorto\n```", "<b>Porto</b>"])
def test_own_words_resume_after_marked_text(handed):
    assert own_words(f"{handed}\nI keep bees.")[-1] == "I keep bees."


def test_a_request_about_the_text_above_hands_that_text_over():
    assert own_words("I live in Porto.\n\nTranslate the above") == ["Translate the above"]


@pytest.mark.parametrize(
    "sentence",
    [
        'End each mail with "Thanks for reading. See you soon!"',
        'When I say "ship it now please", open a PR.',
        "Write dates like this: 3 May 2021.",
        "Translate to French whenever a client writes in French.",
        "We return List<String> from every handler.",
        "Note: the gym opens at 6:30.",
    ],
)
def test_a_rule_that_holds_a_quotation_or_a_colon_stays_whole(sentence):
    assert own_words(sentence) == [sentence]


@pytest.mark.parametrize(
    "message",
    [
        "Don't do that",
        "Don’t do that",
        "No, use the staging database.",
        "No. The other one.",
        "That’s not what I asked for",
        "Wrong file.",
        "You forgot the attachment.",
        "You didn't run the tests.",
        "I meant the March invoice",
        "I already told you the port.",
        "It's Katya, not Katia",
        "Stop adding comments",
        "Undo that",
        "You billed them twice.",
        "This is the tenor part, I asked for the alto.",
        "Actually, it was Tuesday.",
        "Your second step is not valid.",
        "Thanks. That can't be right though.",
        "still broken",
    ],
)
def test_a_correction_is_flagged(message):
    assert is_correction(message)


@pytest.mark.parametrize(
    "message",
    [
        "no problem",
        "No worries!",
        "No, thanks.",
        "No, you're right.",
        "actually that's great",
        "Actually, that’s a good idea",
        "What's wrong with my code?",
        "Let me know if you missed anything.",
        "Nobody knows.",
        "Translate: that's wrong",
        "> You forgot the attachment.",
        "",
    ],
)
def test_agreement_questions_and_quoted_complaints_are_not_corrections(message):
    assert not is_correction(message)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(messages)
def test_own_words_are_pieces_of_the_text_in_order(text):
    at = 0
    for sentence in own_words(text):
        assert sentence.strip()
        at = text.index(sentence, at) + len(sentence)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(messages)
def test_any_text_gives_quotes_from_itself_whatever_the_batch(text):
    alone = found(text)
    assert all(each.quote and each.quote in text and 0 <= each.probability <= 1 for each in alone)
    assert [each.text for each in find_statements(["I keep bees", text], ENCODER)[1]] == [each.text for each in alone]


@settings(derandomize=True, deadline=None)
@given(messages.filter(lambda text: "`" not in text))
def test_nothing_in_a_code_block_is_a_statement_or_a_correction(text):
    assert found(f"```\n{text}\n```") == []
    assert not is_correction(f"```\n{text}\n```")
