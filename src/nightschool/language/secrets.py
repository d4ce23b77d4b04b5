"""Replaces secrets with `[redacted:KIND]`, knowing them by their own shape or by the name that introduces them.

This runs on everything that is recorded. So a pattern is tried only where a cheap cue was found, and reads either a
bounded stretch or one that it then consumes, which keeps the time linear on any input.
"""

import re
from collections.abc import Iterator
from typing import Any

from nightschool.language.words import STOP_WORDS

_Span = tuple[int, int, str]  # Start, end and kind.
_MARKER = re.compile(r"\[redacted:[a-z-]+\]")

# Keys that their issuer marks with a prefix. Lengths are lower bounds, as issuers lengthen keys. The first match wins.
_KEYS = {
    "anthropic-key": r"sk-ant-[\w-]{20,}",
    "openrouter-key": r"sk-or-v1-\w{32,}",
    "openai-key": r"sk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z\d]{20}[\w-]*)",
    "groq-key": r"gsk_[A-Za-z\d]{40,}",
    "xai-key": r"xai-[A-Za-z\d]{40,}",
    "perplexity-key": r"pplx-[A-Za-z\d]{40,}",
    "huggingface-token": r"hf_[A-Za-z\d]{30,}",
    "replicate-token": r"r8_[A-Za-z\d]{30,}",
    "langsmith-key": r"lsv2_(?:pt|sk)_\w{32,}",
    "pinecone-key": r"pcsk_\w{40,}",
    "tavily-key": r"tvly-[\w-]{28,}",
    "aws-key-id": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16,}",
    "aws-bedrock-key": r"ABSK[A-Za-z\d+/]{60,}=*",
    "google-key": r"AIza[\w-]{30,}",
    "google-oauth": r"GOCSPX-[\w-]{24,}|ya29\.[\w.-]{20,}[\w-]|1//0[\w-]{40,}",
    "digitalocean-token": r"do[opr]_v1_\w{40,}",
    "databricks-token": r"dapi[a-f\d]{32,}(?:-\d)?",
    "supabase-key": r"sbp_[a-f\d]{40,}|sb_secret_[\w-]{20,}",
    "github-token": r"gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{40,}",
    "gitlab-token": r"gl(?:pat|ptt|rt|dt|cbt|oas)-[\w-]{20,}(?:\.\w{2}\.?\w{7,})?",
    "nightschool-token": r"ns_(?=[\w-]{0,42}[A-Z])[\w-]{43}(?![\w-])",
    "npm-token": r"npm_[A-Za-z\d]{36,}",
    "pypi-token": r"pypi-AgE[\w-]{40,}",
    "docker-token": r"dckr_[po]at_[\w-]{24,}",
    "slack-token": r"(?:xox[abeprs]|xapp)-\d[\w-]{14,}",
    "telegram-token": r"(?:bot)?\d{8,10}:AA[\w-]{30,}",
    "discord-token": r"[MNO][\w-]{23,27}\.[\w-]{6}\.(?=[a-z_]{0,26}[A-Z\d])[\w-]{27,}",
    "stripe-key": r"[sr]k_(?:live|test)_[A-Za-z\d]{16,}|whsec_[A-Za-z\d+/]{24,}=*",
    "square-token": r"sq0(?:atp|csp)-[\w-]{22,}",
    "shopify-token": r"shp(?:at|ca|pa|ss)_[A-Fa-f\d]{32,}",
    "twilio-key": r"SK[a-f\d]{32,}",
    "sendgrid-key": r"SG\.[\w-]{16,32}\.[\w-]{32,}",
    "mailgun-key": r"key-[a-f\d]{32}\b",
    "mailchimp-key": r"[a-f\d]{32}-us\d\d?\b",
    "notion-token": r"(?:ntn|secret)_[A-Za-z\d]{40,}",
    "linear-key": r"lin_api_[A-Za-z\d]{32,}",
    "atlassian-token": r"ATATT3[\w=-]{40,}",
    "airtable-token": r"pat[A-Za-z\d]{14}\.[a-f\d]{64,}",
    "postman-key": r"PMAK-[a-f\d-]{50,}",
    "sentry-token": r"sntry[su]_[\w+/=]{40,}",
    "grafana-token": r"glsa_\w{32,}|glc_[\w+/]{32,}=*",
    "vault-token": r"hv[sbr]\.[\w-]{24,}",
    "doppler-token": r"dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}\w",
    "age-key": r"AGE-SECRET-KEY-1[A-Z\d]{50,}",
    "jwt": r"eyJ[\w-]{8,600}+(?:\.\.?[\w-]{10,}){1,4}",
}
_KIND_OF_GROUP = dict(enumerate(_KEYS, 1))
# A key starts a word, or follows an escaped line break or a percent-encoded sign.
_KEY = re.compile(
    r"(?:(?<![A-Za-z\d])(?=\w[\w.:/+-]{15})|(?<=\\[nrt])|(?<=%[23][\dA-F]))"
    + r"(?:{})\w*".format("|".join(f"({shape})" for shape in _KEYS.values())),
    re.ASCII,
)
# Every key is a run of these characters longer than nearly any word, which a byte search finds far faster than a regex.
_KEY_CHARACTERS = bytes(ord("x" if chr(byte).isalnum() or chr(byte) in "_-.:/+=%\\" else " ") for byte in range(256))
_LONG_RUN = re.compile(b"x" * 20 + b"x*")

_ZEROED_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)
_CARD_LAYOUT = re.compile(
    rb"0000(?<![\w/-]0000)(?<!0\.0000)(?:(?:[ -]0000){3}|[ -]000000[ -]00000?|0{10,12})(?!\w|[.-]0)"
)
# Visa; Mastercard; Discover, UnionPay and JCB; American Express; Diners Club.
_CARD_ISSUER = re.compile(r"4\d{15}|(?:5[1-5]|2[2-7])\d{14}|(?:6[0245]|35)\d{14}|3[47]\d{13}|3[068]\d{12}")

_BREAK = r"(?:\s|\\{1,4}[nr]){1,40}"
_ARGUMENT = r"""((?<=")[^"\n\\]+|(?<=')[^'\n]+|[^\s"'\\`]+)"""
_PRIVATE_KEY = re.compile(
    r"(-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:[^-]*+(?:-(?!----)[^-]*+){0,20}-----END [A-Z\d ]{0,40}-----"
    # A block that was cut off ends with its last line of base64.
    rf"|(?:(?:{_BREAK})?(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]+|[A-Za-z\d+/=]{{16,}}))+"
    rf'(?:{_BREAK}[A-Za-z\d+/=]+(?![^\n\\".]))?))'
)
_URL_PASSWORD = re.compile(
    r"""://[^\s:/?#"'\[]{0,100}+:(?!\d{1,5}[/?#,])((?:[^\s"<>@:]++|:(?!//)|@(?=[^\s/?,"'@]{0,60}+@)){1,20}+)@"""
)
_USER_FLAG = re.compile(rf"""\s(?:-u ?|--user[ =])\\?["']?(?!\d{{1,5}}:\d)[\w.@$+-]{{1,100}}+:{_ARGUMENT}""")
_ODD_WORD = r"(?=[^\s/]{0,40}[\d#$%^&*!]\S|[^\s/]{0,40}\d)[^\s\[/]{4,64}?"
_BEFORE_ITS_NAME = re.compile(
    rf"""(?<![^\s"'`“])((?<=["'`“])[^"'`“”\n\[\\]{{4,64}}(?=\\?["'`”])|(?!["'`“]){_ODD_WORD}"""
    r"""|(?<=use )(?!th(?:is|at|ese|em)|\w*thing|\w+ever)[a-z]{4,64}(?= as))\\?["'`”]?"""
    r" (?:as|is) (?:the|my|your|our|a) (?:[\w-]{1,20} ){0,2}?pass(?:word|phrase|code)\b"
    r"(?![ -](?:hash|field|manager|reset|polic|length|column|param|variable|store|input|prompt))",
    re.IGNORECASE,
)
_LOGIN = re.compile(
    r"(?:log[ -]?(?:in|on)|sign[ -]?in|cred(?:ential)?s)(?: details)?(?: (?:for|to|on)(?: \S{1,40}+){1,3}?)?"
    rf"""(?::| is| are| with| as):? [\w.@+-]{{1,60}}+(?: / |(?<!\.\w\w)(?<!\.\w\w\w)[/:])({_ODD_WORD})"""
    r"""(?=[.,;)"']{0,3}(?:\s|\\n|$))""",
    re.IGNORECASE,
)
# Secrets known by the syntax around them: kind, lower-case cue, and a pattern whose one group is the secret.
_SYNTAX = [
    ("private-key", "-----begin ", _PRIVATE_KEY),
    ("url-password", "://", _URL_PASSWORD),
    ("webhook", "hooks.slack.com", re.compile(r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})")),
    ("webhook", "/webhooks/", re.compile(r"/api/webhooks/\d{15,22}/([\w-]{30,})")),
    ("authorization", "bearer ", re.compile(r"(?i:bearer) (?=[\w.~+/-]{0,40}\d)([\w.~+/-]{11,}[\w=]=*)")),
    ("password", " pass", _BEFORE_ITS_NAME),
    *(("password", cue, _LOGIN) for cue in ("login", "log in", "logon", "sign in", "creds", "credentials")),
    ("password", "curl ", _USER_FLAG),
    ("password", "mysql", re.compile(rf"""mysql\w{{0,5}}(?: +[^\s|;]{{1,80}}+){{0,8}}? -p["']?{_ARGUMENT}""")),
    ("password", " -p ", re.compile(rf"""(?:sshpass|docker login(?: \S{{1,80}}+){{0,4}}?) -p ["']?{_ARGUMENT}""")),
]

# How the names of secrets end, by kind. A "key" or a "secret" is often something else, so its value must look random.
_NAMES = {
    "password": r"pass(?:word|wd|code)|(?<=[_;-])pwd?|(?<=_)pass|wi-?fi pass",
    "passphrase": r"(?:pass|seed|recovery)[ _-]?phrase",
    "credential": r"(?:api|access|secret|private|account|signing|encryption)[ _-]?key|\w_secret"
    r"|(?:api|access|auth|refresh|session|bot)[ _-]?token|(?:api|app|client)[ -]?secret",
    "authorization": r"authorization",
    "cookie": r"cookie",
    "pin": r"(?<![a-z_])(?:pin(?:[ _-]?(?:code|number))?|cv[vc])|(?:card|user|sim)_pin",
    "secret": r"secret|token|credentials?|(?<![a-z])(?:auth|pass|pwd?)",
    "key": r"key(?:_base)?|(?<=[?&])sig|(?<=[?&-])signature",
}
_NAME = re.compile("(?:{})$".format("|".join(f"(?P<{kind}>{name})" for kind, name in _NAMES.items())))
_LONGEST_NAME = 16
_NAME_CUE = re.compile(
    r"(?:pass(?:word|wd|code|phrase)?|phrase|pwd?|key(?:_base)?|token|secret|credentials?|auth(?:orization)?|cookie"
    r"|pin(?:[ _-]?(?:code|number))?|cv[vc]|sig(?:nature)?)(?![a-z]|\](?!=))"
)

# What joins a name to its value, up to the value's opening quote: a sign, a tag, a few words or only a space.
_LINK = re.compile(
    r"(?:_?\d|_(?:prod|production|staging|dev|test|live|old|new))?"
    r"""(?:(?:\\*+["']|\*\*)?\]?[ \t]{0,20}+(?P<sign>(?:: ?[\w |\[\]]{3,20} )?=>?(?!=)|:=|:(?:\*\*(?= ))?(?!:|\w+:`))"""
    r"|(?P<tag>>)(?=[^<\n]{1,200}+</)"
    r"|(?P<said>(?: (?:for|to|on|of|at)(?: [^\s,:=]{1,40}+){1,4}?)?"
    r"(?:(?: is| was|['’]s| should be| will be)(?: now| still| just| actually| (?:set|changed) to)?:?|:| to)\s)"
    r"""|(?:,(?= \w[^\s=)]{0,40}+(?![=),]))| -(?= ))? )[ \t]{0,20}(?:[bfr](?=["']))?(?P<quote>\\{0,7}["'`“‘])?""",
    re.IGNORECASE,
)
_FLAG = re.compile(r"--[a-z-]+ [^-]")

# How far a value reaches.
_IN_QUOTES = {pair[0]: re.compile(rf"(?:[^{pair[1]}\n\\]|\\.)*") for pair in ['""', "''", "``", "“”", "‘’"]}
_IN_ESCAPED_QUOTES = re.compile(r"""(?:[^\n\\]|\\++[^"'\n]|\\{3}["'])*""")
_NEXT_THING = r"""[;&][\w ]{1,30}=|</|\\[nr"]|[.,;:?)\]}]{1,9}(?:[\s"']|\\[nr"]|$)|["'`](?!\w)"""
_BARE = re.compile(rf"(?:[\w=+/-]++|(?!{_NEXT_THING})\S)*")
_HEADER = re.compile(r"""(?:(?:Basic|Bearer|Token|Bot|ApiKey) )?((?:[^\s"'`\\]++|(?<=;) )*)""", re.IGNORECASE)
_WORDS = re.compile(r"[a-z]+(?: [a-z]+){2,23}\b")
_PHRASE = re.compile(
    r"[A-Za-z]{1,20}(?: (?!and |but |so )[A-Za-z\d]{1,20}){2,11}(?=[.,;!]|$| (?:and|but|so) |\\n)", re.M
)
# A value is judged by this many characters, so that a long one that is no secret is not read again for each name in it.
_HEAD = 48

# What a value may look like.
_PLACEHOLDER = re.compile(
    r"\[redacted:|\$[{(]|\$[A-Z_][A-Z_\d]*$|\$[a-z_]+$|[<{]|%(?:\(|s$|\w+%)|\W*$|[xX]{3}|\w+://|~?\.{0,2}/[a-z.]+(?:/|$)"
    r"|[\w-]*+(?:\.\.\.|…|\*\*\*+)$|(?i:your[a-z_ -]*$|(?:none|null|nil|true|false|undefined|string|password)$)"
)
_CODE = re.compile(
    r"[!*&]?(?:\w++(?:\??\.\w+)++|[a-z_]+|(?:[A-Z][a-z]{2,})+|[a-z]+(?:[A-Z][a-z]+)+)(?:[(\[](?!\d+\w)|::|->|<[A-Za-z]+>)"
    r"|[A-Za-z_]++(?:\??\.[A-Za-z_]+\d?)+!?$|[A-Z][A-Za-z]*(?:Str|String|Field|Key|Token|Type)$|[(\[]"
)
_VARIABLE = re.compile(
    r"(?:[A-Za-z]*_[A-Za-z_]*|[a-z]+(?:[A-Z][a-z]+)+|[a-z]*(?:password|passwd|key|token|secret))\d?$"
)
_RANDOM = re.compile(r"(?=.*\d[A-Za-z]+\d|.*(?:[a-z][A-Z]+\d*){5})(?![\da-f]{8}-[\da-f]{4}-)[\w+/=.~%-]{16,}$")
_LETTERS_AND_DIGITS = re.compile(r"(?=\D*\d)(?=.*[A-Za-z]{3})(?!\d+-)\w\S{5}")
_UNLIKE_A_WORD = re.compile(r"(?!\d+-[a-z\d]+$|\d{1,3}\W*$)(?:.*[\d@#$%^&*+=_]|.+!.|.*[a-z][A-Z]|\w+-\w+-\w)")
_CLAUSE_END = re.compile(r"""[.,;"']?[ \t]*(?:$|\r?\n|\\n|#)|[.,;] | (?:and|but|if|so|btw|by the way|please)\b""")
# What is said about a password, or given as its type, rather than being it.
_DESCRIPTION = re.compile(
    r"(?:\w+-)?(?:\w{2,}(?:ed|ing|ally|[ai]ble|ful|less|ive|ous)|wrong|(?:in)?correct|right|(?:in)?valid|(?:in)?secure"
    r"|(?:weak|strong|short|long)(?:er)?|(?:un)?safe|empty|blank|fine|okay|good|better|great|bad|easy|hard|simple"
    r"|complex|same|different|important|optional|necessary|mandatory|temporary|present|gone|lost|stolen|broken|hidden"
    r"|forgotten|(?:un)?known|(?:un|re)?set|here|there|below|above|this|that|what|mine|private|public|personal|unique"
    r"|characters|letters|digits|next|last|every|week|month|today|tomorrow|somewhere|sent|kept|via|always|never"
    r"|confidential|random|ready|enough|again|text|bytes|bool|boolean|number|value|the|not|too|very|in|on|an?|is|my)!?$",
    re.IGNORECASE,
)

# Replacing one secret can lay bare another that touched it. A bound on the passes keeps the time linear.
_PASSES = 4


def redact(text: str) -> str:
    """Return the text with each secret replaced by `[redacted:KIND]`, and all else as it was."""
    for _ in range(_PASSES):
        plain = text.encode("ascii", "replace")  # One byte for each character, so positions carry over.
        lower = plain.lower().decode()
        spans = [*_keys(text, plain), *_cards(text, plain), *_by_syntax(text, lower), *_by_name(text, lower)]
        if not spans:
            break
        text = _replace(text, spans)
    return text


def redact_value(value: Any, name: str = "") -> Any:
    """Return a redacted copy of JSON-like data. `name` is the key that the value stands under."""
    if isinstance(value, dict):
        return {redact_value(key): redact_value(item, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_value(item, name) for item in value]
    if value in (None, "") or isinstance(value, bool):
        return value
    kind = name and _kind_named(name.lower(), len(name))
    if kind and not _MARKER.fullmatch(str(value)) and (kind != "key" or _RANDOM.match(str(value)[:_HEAD])):
        return f"[redacted:{kind}]"
    return redact(value) if isinstance(value, str) else value


def _replace(text: str, spans: list[_Span]) -> str:
    """Put a marker in place of each span. Spans that overlap become one, of the first one's kind."""
    parts, done = [], 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= done:
            parts += [text[done:start], f"[redacted:{kind}]"]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _keys(text: str, plain: bytes) -> Iterator[_Span]:
    for run in _LONG_RUN.finditer(plain.translate(_KEY_CHARACTERS)):
        for key in _KEY.finditer(text, *run.span()):
            yield *key.span(), _KIND_OF_GROUP[key.lastindex or 0]


def _cards(text: str, plain: bytes) -> Iterator[_Span]:
    for layout in _CARD_LAYOUT.finditer(plain.translate(_ZEROED_DIGITS)):
        digits = text[layout.start() : layout.end()].replace(" ", "").replace("-", "")
        if _CARD_ISSUER.fullmatch(digits) and _passes_luhn(digits):
            yield *layout.span(), "payment-card"


def _passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits[::-1])) % 10 == 0


def _by_syntax(text: str, lower: str) -> Iterator[_Span]:
    for kind, cue, pattern in _SYNTAX:
        if cue in lower:
            yield from ((*found.span(1), kind) for found in pattern.finditer(text) if not _PLACEHOLDER.match(found[1]))


def _by_name(text: str, lower: str) -> Iterator[_Span]:
    done = 0
    for cue in _NAME_CUE.finditer(lower):
        if cue.start() < done or not (link := _LINK.match(text, cue.end())):
            continue
        if (kind := _kind_named(lower, cue.end())) and (span := _secret_after(text, link, kind)):
            done = span[1]
            yield *span, kind


def _kind_named(lower: str, end: int) -> str | None:
    name = _NAME.search(lower, max(0, end - _LONGEST_NAME), end)
    return name.lastgroup if name else None


def _secret_after(text: str, link: re.Match[str], kind: str) -> tuple[int, int] | None:
    """Return the span of the value that follows a name, if it is a secret."""
    start, quote = link.end(), link["quote"]
    phrase = kind == "password" and link["said"] not in (None, " to ") and not quote and _PHRASE.match(text, start)
    if phrase and _is_passphrase(phrase[0]):
        return phrase.span()
    if kind in ("authorization", "cookie"):
        reader = _HEADER
    elif kind == "passphrase" and not quote and _WORDS.match(text, start, start + _HEAD):
        reader = _WORDS
    else:
        reader = _IN_QUOTES.get(quote, _IN_ESCAPED_QUOTES) if quote else _BARE
    head = reader.match(text, start, start + _HEAD)
    if head and _is_secret(head[reader.groups], kind, link, head.end()) and (value := reader.match(text, start)):
        return value.span(reader.groups)
    return None


def _is_secret(value: str, kind: str, link: re.Match[str], end: int) -> bool:
    """Judge a value: the vaguer its name and the looser the link, the less like a word it must look."""
    text, assigned = link.string, link["sign"] or link["tag"]
    if kind == "pin":
        return value.isdecimal() and 3 <= len(value) <= 8
    if kind == "cookie":
        return bool(assigned and re.match(r"[\w.-]+=[^\[{$<]", value))
    if (kind == "key" and not _RANDOM.match(value)) or _PLACEHOLDER.match(value):
        return False
    if not link["quote"] and _CODE.match(value):
        return False
    name = text[max(0, link.start() - _HEAD) : link.start()].rpartition(" ")[2]
    flag = _FLAG.match(name + link[0] + value) and not value.isupper()
    if kind == "secret" and not (flag or (assigned and name[-3:].isupper() and len(value) > 5)):
        return bool(_RANDOM.match(value) or (assigned and _LETTERS_AND_DIGITS.match(value)))
    if not (assigned or flag or link["said"]):
        in_sql = name == "PASSWORD" and link[0] == " '"
        return in_sql or (kind != "authorization" and bool(_LETTERS_AND_DIGITS.match(value)))
    if kind == "authorization":
        after_scheme = end - link.end() > len(value)
        return len(value) >= 8 and (after_scheme or bool(_LETTERS_AND_DIGITS.match(value)))
    if link["quote"]:
        return " " not in value or not _NAME_CUE.search(value.lower())  # Else a label: "Enter the password".
    return (bool(flag) and not _DESCRIPTION.match(value)) or _is_bare_secret(value, kind, link, end)


def _is_passphrase(phrase: str) -> bool:
    """A remark about a password is full of small words and descriptions, which a passphrase has only by chance."""
    words = phrase.lower().split()
    return sum(word in STOP_WORDS or bool(_DESCRIPTION.match(word)) for word in words) <= len(words) / 4


def _is_bare_secret(value: str, kind: str, link: re.Match[str], end: int) -> bool:
    """Tell an unquoted secret from a variable's name, or from the rest of a sentence."""
    in_call = link["sign"] and link.string.startswith((",", ")"), end)
    if (in_call and value.isalpha()) or ((in_call or "= " in link[0]) and _VARIABLE.match(value)):
        return False
    if len(value.split()) > 1:
        return _is_passphrase(value)
    if link[0] == "=" or link["tag"] or _UNLIKE_A_WORD.match(value):
        return True
    if len(value) < 4 or (link["said"] and (kind == "credential" or link["said"] == " to ")):
        return False
    return bool(_CLAUSE_END.match(link.string, end)) and not _DESCRIPTION.match(value)


def was_redacted(text: str) -> bool:
    return "[redacted:" in text
