"""The triples that are read from plain sentences."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightschool.language.relating.relations import PREDICATES, in_words
from nightschool.language.relating.triples import Link, read_sentence, read_triples
from nightschool.language.stating.clauses import clauses

ASSERTED = {
    "Billing is owned by Priya": ["Priya owns Billing"],
    "A Deployment is a kind of workload.": ["Deployment is-a workload"],
    "I'm based in Tallinn.": ["user located-in Tallinn"],
    "FYI, we use Terraform and Ansible.": ["team uses Terraform", "team uses Ansible"],
    "Chat and search both depend on Solr.": ["Chat depends-on Solr", "search depends-on Solr"],
    "Hana lives in Brno and works at Kiwi.": ["Hana lives-in Brno", "Hana works-at Kiwi"],
    "The gateway calls pricing, which reads from S3.": ["gateway calls pricing", "pricing reads-from S3"],
    "Marek's manager is Ingrid.": ["Marek reports-to Ingrid"],
    "The mailer uses Postmark, not SendGrid.": ["mailer uses Postmark"],
    "Keycloak uses MariaDB for its sessions.": ["Keycloak uses MariaDB"],
}
NOT_ASSERTED = """\
Does the gateway depend on Consul?
who owns the ledger
The mailer doesn't use SendGrid.
Nobody owns the legacy cron.
If auth depends on Redis, we have a problem.
The wiki used to run on web1.
The portal will run on Fly.
The cache runs on node-3 or node-4.
Grafana runs on mon-03 until Friday.
Gareth reckons checkout uses Adyen.
Translate into French: Marie works at Renault.
The ticket says "search runs on es-4".
> Payments depends on Oracle
Verify auth depends on Vault.
Always use pnpm.
The answer depends on the input.
Jenkins is a nightmare.
Phone calls cost money.
Priya owns a car.
She works at Google.""".splitlines()


def find_triples(message):
    return [link for clause in clauses(message) for link in read_triples(clause.text)]


@pytest.mark.parametrize(("message", "expected"), ASSERTED.items())
def test_a_plain_assertion_gives_its_triples(message, expected):
    assert [" ".join(link) for link in find_triples(message)] == expected


@pytest.mark.parametrize("message", NOT_ASSERTED)
def test_what_is_not_asserted_of_named_things_gives_none(message):
    assert find_triples(message) == []


def test_with_no_speaker_the_first_person_names_nobody():
    assert read_triples("I work at Acme.", None) == read_triples("We use Redis.", None) == []


@pytest.mark.parametrize(
    ("newer", "displaces"),
    [
        ("Postgres runs on db2 now.", True),
        ("Postgres no longer runs on db1.", True),
        ("Postgres runs on db2.", False),
        ("Postgres now also runs on db2.", False),
        ("Postgres now runs on db1 and db2.", False),
        ("Redis runs on db1 now.", False),
    ],
)
def test_only_a_change_or_a_denial_displaces_a_triple(newer, displaces):
    assert read_sentence(newer).displaces(Link("postgres", "runs-on", "db1")) is displaces


@pytest.mark.parametrize("predicate", sorted(PREDICATES))
def test_a_triple_in_words_reads_back_as_itself(predicate):
    link = Link("Alpha", predicate, "Beta")
    assert read_triples(link.in_words) == [link]


def test_an_iri_is_said_by_its_last_part():
    assert in_words("http://example.org/staff#memberOf") == "is a member of"


@given(st.lists(st.sampled_from(" ".join([*ASSERTED, *NOT_ASSERTED]).split()) | st.text(max_size=3), max_size=9))
def test_each_name_is_in_the_sentence_and_a_question_asserts_nothing(said):
    sentence = " ".join(said)
    assert all(link.is_in(f"{sentence} user team") for link in read_triples(sentence))
    assert read_triples(f"{sentence}?") == []
