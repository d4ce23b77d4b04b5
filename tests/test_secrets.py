"""Secrets are replaced, and ordinary words and code are not. Fake keys are assembled, so no scanner reports them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightschool.language.secrets import redact, redact_value


def mixed(length):
    return ("q7Zk2Vx9Lm4Rb8Tn3Wd" * 20)[:length]


def hexadecimal(length):
    return ("9f3a7c1e5b2d8" * 20)[:length]


KEYS = [
    ("anthropic-key", "sk-" + "ant-api03-" + mixed(93) + "AA"),
    ("openrouter-key", "sk-" + "or-v1-" + hexadecimal(64)),
    ("openai-key", "sk-" + "proj-" + mixed(60) + "_-" + mixed(60)),
    ("openai-key", "sk-" + mixed(48)),
    ("groq-key", "gsk_" + mixed(52)),
    ("xai-key", "xai-" + mixed(80)),
    ("perplexity-key", "pplx-" + mixed(48)),
    ("huggingface-token", "hf_" + mixed(34)),
    ("replicate-token", "r8_" + mixed(37)),
    ("langsmith-key", "lsv2_" + "pt_" + hexadecimal(32) + "_" + hexadecimal(10)),
    ("pinecone-key", "pcsk_" + mixed(6) + "_" + mixed(63)),
    ("tavily-key", "tvly-" + "dev-" + mixed(32)),
    ("aws-key-id", "AKIA" + mixed(16).upper()),
    ("aws-bedrock-key", "ABSK" + mixed(120) + "=="),
    ("google-key", "AIza" + mixed(35)),
    ("google-oauth", "GOCSPX-" + mixed(28)),
    ("google-oauth", "ya29." + mixed(120)),
    ("digitalocean-token", "dop_" + "v1_" + hexadecimal(64)),
    ("databricks-token", "dapi" + hexadecimal(32)),
    ("supabase-key", "sb_" + "secret_" + mixed(31)),
    ("github-token", "ghp_" + mixed(36)),
    ("github-token", "github_" + "pat_" + mixed(22) + "_" + mixed(59)),
    ("gitlab-token", "glpat-" + mixed(20)),
    ("npm-token", "npm_" + mixed(36)),
    ("pypi-token", "pypi-" + "AgE" + mixed(150)),
    ("docker-token", "dckr_" + "pat_" + mixed(27)),
    ("slack-token", "xoxb-" + "2718281828-3141592653-" + mixed(24)),
    ("telegram-token", "271828182:" + "AA" + mixed(33)),
    ("discord-token", "M" + mixed(25) + "." + mixed(6) + "." + mixed(38)),
    ("stripe-key", "sk_" + "live_" + mixed(24)),
    ("square-token", "sq0" + "atp-" + mixed(22)),
    ("shopify-token", "shpat_" + hexadecimal(32)),
    ("twilio-key", "SK" + hexadecimal(32)),
    ("sendgrid-key", "SG." + mixed(22) + "." + mixed(43)),
    ("mailgun-key", "key-" + hexadecimal(32)),
    ("mailchimp-key", hexadecimal(32) + "-us14"),
    ("notion-token", "ntn_" + mixed(46)),
    ("linear-key", "lin_" + "api_" + mixed(40)),
    ("atlassian-token", "ATATT3" + mixed(180)),
    ("airtable-token", "pat" + mixed(14) + "." + hexadecimal(64)),
    ("postman-key", "PMAK-" + hexadecimal(24) + "-" + hexadecimal(34)),
    ("sentry-token", "sntryu_" + hexadecimal(64)),
    ("grafana-token", "glsa_" + mixed(32) + "_" + hexadecimal(8)),
    ("vault-token", "hvs." + mixed(90)),
    ("doppler-token", "dp." + "pt." + mixed(43)),
    ("age-key", "AGE-SECRET-" + "KEY-1" + mixed(58).upper()),
    ("jwt", "eyJ" + mixed(30) + ".eyJ" + mixed(60) + "." + mixed(43)),
    ("payment-card", "4111 1111 " + "1111 1111"),
    ("payment-card", "5555-5555-" + "5555-4444"),
    ("payment-card", "3782822" + "46310005"),
]
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))
PASSWORD = "fake-otter-4471"
IN_CONTEXT = [
    ("private-key", "Here:\n@@\nIs it valid?", f"{BEGIN}\n{mixed(64)}\n{mixed(9)}=\n{END}"),
    ("private-key", '{"pem": "@@\\n"}', f"{BEGIN}\\n{mixed(64)}\\n{END}"),
    ("private-key", "It starts @@\nand then the paste broke", f"{BEGIN}\n{mixed(64)}\n{mixed(7)}"),
    ("url-password", "Use postgres://app:@@@db.example.com:5432/shop", PASSWORD),
    ("url-password", "redis://:@@@cache.example.com, mail ops@example.com", "p@ssw0rd#1"),
    ("webhook", "Post to https://hooks.slack.com/services/@@", "T0AAAAAAA/B0BBBBBBB/" + mixed(24)),
    ("webhook", "https://discord.com/api/webhooks/271828182845904523/@@", mixed(68)),
    ("authorization", 'curl -H "Authorization: Bearer @@" example.com', mixed(30)),
    ("authorization", "Authorization: Basic @@", "ZmFrZTpvdHRlcg=="),
    ("authorization", '{"Authorization": "Token @@"}', hexadecimal(40)),
    ("authorization", "Send Bearer @@ with it", mixed(30)),
    ("cookie", "Cookie: @@\nAccept: text/html", "theme=dark; sid=" + mixed(20)),
    ("password", "export DB_PASSWORD=@@", PASSWORD),
    ("password", "PGPASSWORD=@@ psql shop", "marzipan"),
    ("password", "DB_PASSWORD_PROD=@@", "my_otter_password"),
    ("password", "DB_PASSWORD=@@", "Xk(9w[2!"),
    ("password", "my password is @@ by the way", "donkey"),
    ("password", "ALTER ROLE ana WITH PASSWORD '@@';", "marzipan"),
    ("password", "Wifi password - @@", "Tulip88"),
    ("password", "SMTP_PASS='@@'", "two words"),
    ("password", "db:\n  password: @@\n  port: 5432", "marzipan"),
    ("password", '{"user": "ana", "password": "@@"}', 'ot\\"ter'),
    ("password", '"{\\"password\\": \\"@@\\", \\"port\\": 1}"', PASSWORD),
    ("password", 'connect(user="ana", password="@@")', "marzipan"),
    ("password", 'password: str = "@@"', "marzipan"),
    ("password", "config['dbPassword'] = '@@'", "marzipan"),
    ("password", "Server=db;Uid=ana;Pwd=@@;Database=shop", "Ot;ter&9"),
    ("password", "<password>@@</password>", "marzipan"),
    ("password", "**Password:** @@", PASSWORD),
    ("password", "deploy --password @@ --verbose", "marzipan"),
    ("password", "curl -s -u ana:@@ https://example.com", PASSWORD),
    ("password", "mysql -u root -p@@ shop", PASSWORD),
    ("password", "sshpass -p '@@' ssh example.com", PASSWORD),
    ("password", "My password is @@.", "marzipan"),
    ("password", "My password is @@", "x7" * 60),
    ("password", "the wifi password’s @@ by the way", "Tulip!88"),
    ("password", "The password for the staging box is @@, keep it safe", PASSWORD),
    ("password", "I changed my password to @@ yesterday", PASSWORD),
    ("password", "Log in as ana with password @@ please", "otter4471"),
    ("password", "İİİ my password is “@@”", "blue whale"),
    ("password", "use @@ as the password", "fakecrow99"),
    ("password", "Use @@ as your password.", "marzipan"),
    ("password", 'Type "@@" as the admin password', "blue whale"),
    ("password", "@@ is my wifi password", "Fake!tern7"),
    ("password", "login is admin / @@", "Fakewren#88"),
    ("password", "The creds for staging are ana@example.com / @@, thanks", PASSWORD),
    ("password", "Log in with root:@@.", "fakelark42"),
    ("password", "my password is @@", "correct fakehorse battery staple"),
    ("password", "The wifi password is @@. Come on in", "Purple Fakemoth Teapot"),
    ("password", "My password is @@ and it works", "maple otter violin 42"),
    ("passphrase", "My passphrase is @@.", "maple otter violin cloud"),
    ("pin", "my PIN is @@", "4471"),
    ("pin", "exp 04/29, CVV @@", "918"),
    ("credential", "https://example.com/v1?api_key=@@&page=2", mixed(12)),
    ("credential", "aws_secret_access_key = @@", mixed(20) + "/+" + mixed(18)),
    ("credential", "AccountName=shop;AccountKey=@@;EndpointSuffix=example.net", mixed(86) + "=="),
    ("credential", "X-Api-Key: @@", "123e4567-e89b-42d3-a456-426614174000"),
    ("credential", "my API key is @@ if you need it", mixed(24)),
    ("secret", "DEPLOY_TOKEN=@@", "marzipan"),
    ("secret", "the token is @@", hexadecimal(40)),
    ("key", "MAPS_KEY=@@", mixed(32)),
]
SECRETS = [
    *((kind, f"Use {value} for the demo.", value) for kind, value in KEYS),
    *((kind, sentence.replace("@@", value, 1), value) for kind, sentence, value in IN_CONTEXT),
]

ORDINARY = [
    "I use a password manager",
    "the author's task-list",
    "my password is too weak",
    "My password is wrong.",
    "My password is stored in the team vault.",
    "The password is twelve characters long",
    "My password is expiring next Tuesday morning",
    "The password is different for each site",
    "Never use your birthday as a password",
    "Use this as the password",
    "Reset your password to regain account access",
    "The password is sent via email",
    "Use argon2 as the password hash",
    "1Password is my password manager",
    "Login is Google / GitHub",
    "The login is example.com/app2",
    "The password is case-sensitive.",
    "The password is 12-character minimum",
    "Password: must contain a digit",
    "My passphrase is not in the drawer",
    "the token is expired",
    "the secret is patience",
    "The key is consistency. Key: practise daily",
    "My favourite cookie: oatmeal",
    "Authorization: required for all refunds",
    "Pin 13 drives the lamp, so pin numpy to 2.4",
    "password = os.environ['X']",
    "password = getpass()",
    "derive(password, digest='sha512')",
    "password = base64.b64decode(raw)",
    "docker run -u 1000:1000 tools curl example.com",
    "self.password = new_password",
    "password: SecretStr",
    "password_min_length = 1234",
    "connect(password=password, api_key=settings.key)",
    "if password == other:",
    "token: str",
    "password: str | None = None",
    '{"password": "Enter your password"}',
    "max_tokens=800",
    "api_key=${API_KEY}",
    "API_KEY=<your key>",
    "API_KEY=your-api-key-here",
    "PWD=/home/ana/shop",
    "sorted(rows, key=len)",
    "docker login --password-stdin",
    "mysql -u root -p shop",
    "postgres://app:${DB_PASSWORD}@db/shop",
    "http://localhost:8000/users/@ana",
    "git@example.com:shop/app.git",
    f"commit {hexadecimal(40)}",
    "key: 123e4567-e89b-42d3-a456-426614174000",
    "/srv/risk-assessment-for-the-quarterly-report/sk-learn-pipeline-examples.md",
    "2026-03-04T10:15:00Z is 1772619300000 ms",
    "order 4111 1111 1111 1112, score 0.4111111111111111",
    f"A key file starts with {BEGIN} and is kept private",
    "我每天早上喝乌龙茶 \x00 \ud800",
]


@pytest.mark.parametrize(("kind", "sentence", "value"), SECRETS, ids=[kind for kind, _, _ in SECRETS])
def test_a_secret_is_replaced_and_the_words_around_it_stay(kind, sentence, value):
    assert redact(sentence) == sentence.replace(value, f"[redacted:{kind}]")


@pytest.mark.parametrize("frame", ["{}", "KEY={}", '"first\\n{}"', "?next=%2Fa%3Fk%3D{}", "密钥是{}。", "(`{}`)"])
def test_a_key_is_found_however_it_is_set_off(frame):
    key = "ghp_" + mixed(36)
    assert redact(frame.format(key)) == frame.format("[redacted:github-token]")


@pytest.mark.parametrize("text", ORDINARY, ids=ascii)
def test_ordinary_words_and_code_are_untouched(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "unit", ["a", "sk-", "password=", "key=(", "-----BEGIN ", BEGIN, "http://", "eyJ", "-eyJ", "4"]
)
def test_a_secret_is_found_after_a_long_repeat(unit):
    assert PASSWORD not in redact(unit * 20_000 + f"\nDB_PASSWORD={PASSWORD}")


@pytest.mark.parametrize("name", ["password", "Authorization", "api_key", "accessToken", "X-Api-Key", "token", "pin"])
@pytest.mark.parametrize("value", ["x", 4471, ["x"]])
def test_a_value_under_the_name_of_a_secret_is_replaced_whole(name, value):
    cleaned = redact_value({"calls": [{name: value}]})
    assert json.dumps(cleaned["calls"][0][name]).strip('["]').startswith("redacted:")
    assert redact_value(cleaned) == cleaned


def test_ordinary_data_is_untouched():
    data = {"max_tokens": 800, "key": "home_address", "author": "Ana", "password": None, "secret": True, "n": [1.5]}
    assert redact_value(data) == data


def test_keys_and_nested_strings_are_redacted_in_a_copy():
    data = {"ghp_" + mixed(36): [{"note": "my PIN is 4471"}]}
    assert redact_value(data) == {"[redacted:github-token]": [{"note": "my PIN is [redacted:pin]"}]}
    assert "4471" in json.dumps(data)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(SECRETS), min_size=1, max_size=5), st.text(), st.integers(0, 1))
def test_no_secret_survives_among_other_text(secrets, noise, times_encoded):
    text = "\n".join([noise, *(sentence for _, sentence, _ in secrets)])
    cleaned = redact(json.dumps(text, ensure_ascii=False) if times_encoded else text)
    assert [value for _, _, value in secrets if value in cleaned and value not in noise] == []


FRAGMENTS = [
    *(
        "password",
        "api_key",
        "TOKEN",
        "pin",
        "Cookie",
        "Authorization",
        "Bearer ",
        " is ",
        "--",
        "https://",
        "curl -u ",
    ),
    *"=:\"'\\ \n@;&,.[]",
    *(PASSWORD, "marzipan", "4471", BEGIN, END, mixed(20), "ghp_" + mixed(36), "4111" + "1" * 12),
]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    once = redact(text)
    assert redact(once) == once
