"""The English vocabulary with which statements are read and compared. Any form of a word stands for all its forms."""

import re
from collections.abc import Iterable

from nightschool.language.words import stem

# A number or time, a word with its inner dots and signs ("fly.io", "c++"), or a symbol.
TOKEN = re.compile(r"-?\d+(?:[.:,/-]\d+)*(?:[ap]m)?|\w+(?:[@./-]\w+)*[+#]*|[^\w\s,.;:!'\"“”()-]")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def any_of(words: Iterable[str]) -> str:
    """A pattern for any one of the words."""
    return "|".join(sorted(words))


def groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",")]


JOBS = """teacher nurse doctor engineer developer programmer designer manager analyst lawyer accountant chef plumber
    electrician carpenter mechanic driver scientist researcher professor lecturer consultant architect pharmacist
    dentist therapist journalist librarian paramedic midwife barista cashier director officer assistant technician
    surgeon vet pilot firefighter receptionist recruiter editor translator founder ceo cto intern student"""

CONTRACTIONS = {
    r"\bcan'?t\b": "can not",
    r"\bwon't\b": "will not",
    r"\b(do|does|did|is|are|was|has|have|should|would|must)n'?t\b": r"\1 not",
    r"\bi'?m\b": "i am",
    r"'re\b": " are",
    r"'ve\b|(?<=\bi)ve\b": " have",
    r"\bcc'?ing\b": "copying",
    r"'ll\b": " will",
    r"'d\b": " would",
    r"\b(it|that|there)'?s\b(?<!its)|\b(he|she|name)'s\b": r"\1\2 is",
    r"'s(?= (?:an?|the|my|our|in|on|at|not|now|called)\b)": " is",
}
_LENGTH = "(long|detailed|thorough|short|brief|concise)"
# Phrases become one word, so that they compare as one.
PHRASES = {
    r"^(.{1,40}?) (?:is|are) (?:something|what|a thing) (i|we) ((?:do |can |not |never |\w+ly )*\w+)$": r"\2 \3 \1",
    r"i (?:want|need|would like) you to": "always",
    r"make sure(?: to| that| you)?|be sure to|(?:do not forget|remember) to": "always",
    r"can ?not (?:stand|bear|abide)|(?:hate|dislike|detest|loathe)s?": "not like",
    r"ha(?:ve|s) an? (?:\w+ )?aversion to": "not like",
    r"(?:am|is|are) (not )?(?:a )?(?:big |huge )?(?:fan of|into|keen on|fond of)": r"\1like",
    r"(?:prefer|would rather) not(?: to)?|can ?not(?= eat| drink)|non(?=[ -]\w)-?|leave out|steer clear of": "not ",
    r"would (?:like|love)": "want",
    r"(i|we) should": r"\1 ought",
    r"not (?:all|always|every|only)": "partly",
    r"ha(?:ve|s) an? (\w+) allergy|ha(?:ve|s) an allergy to (\w+)": r"is allergic to \1\2",
    r"ha(?:ve|s) a (?:fear|phobia) of": "is afraid of",
    r"ha(?:ve|s) got|owns?(?= an?\b)": "have",
    r"(?:have|has|needs?) to": "must",
    r"(?:am|is|are) fluent in": "speak",
    r"(?:am|is|are) (?:in charge of|responsible for)|looks? after|takes? care of": "handles",
    r"comes? from|(?:am|is|are) originally from": "is from",
    r"(?:make|earn) (?:my|a) living": "work",
    r"(?:(?:do|does) not|never) eats? (?:any )?meat$": "is vegetarian",
    r"(?:is|are) (?:banned|forbidden|not allowed|not permitted|off limits)": "is not",
    r"(?:am|is|are) closed": "is not open",
    r"(?:(?:started|began|got|took|landed) an?(?: new)?|have a new) (?:job|role|position) (?:at|with)": "started at",
    r"(?:started|began) work(?:ing)? (?:at|for)": "started at",
    rf"joined ([\w&. -]{{1,40}}?) as an? (?:[\w-]+ ){{0,2}}(?!student)(?:{any_of(JOBS.split())})$": r"started at \1",
    r"(?<=^i )(?:have )?(?:lost my job|resigned$|(?:got|was|been) (?:fired|sacked|laid off)$)": "left my job",
    r"(?<=is )(?:number |#)(\d+)": r"\1",
    rf"{_LENGTH}(?:,| and) {_LENGTH}": r"\1 \2",
    r"^my home is": "i live",
    r"^i report to": "my manager is",
    r"check with me|ask me|get my (?:ok|okay|permission)": "ask",
    r"my sign[ -]off": "my approval",
    r"sign(?:s|ing)?[ -]off": "sign",
    r"bring up|talk about": "mention",
    r"(?:get|wake)s? up": "wake",
    r"from home": "remotely",
    r"in depth|in detail": "detailed",
    r"by trade|for a living|as a rule|by default|at all times|at all$": "",
    r"no more than|at most|less than|fewer than": "under",
    r"(time|vs|github|google|bullet|full|part|left|right)[ -](zone|code|actions|cloud|points?|time|handed)": r"\1\2",
    r"e-?mail address|e-mail": "email",
    r"(?:phone|mobile|cell|telephone) number|(?<=my )number(?= is)": "phone",
    r"(\d+)(?:st|nd|rd|th)": r"\1",
    r"(\d\d?(?::\d\d)?) ?([ap])\.?m\b\.?": r"\1\2m",
    r"(\d\d?(?::\d\d)?) in the morning": r"\1am",
    r"(\d\d?(?::\d\d)?) in the (?:afternoon|evening)": r"\1pm",
}

_SYNONYMS = groups(
    """like love enjoy adore prefer, short brief briefly concise succinct terse, long lengthy verbose wordy, reply
    answer response respond, detailed thorough, casual informal relaxed, child children kid, mother mum mom, father dad,
    manager boss supervisor, customer client, employee staff, need require, big large, small little, begin start, close
    shut, price pricing, delete remove, favourite favorite fave fav, colour color, bike bicycle cycle, film movie,
    postgres postgresql, javascript js, typescript ts, kubernetes k8s, repo repository, doc documentation, database db,
    production prod, indent indentation, bullet bulletpoint, flat apartment, holiday vacation, approve approval, buy
    purchase, doctor gp physician, under below, over above, each every per, simple plain simply, picture photo, remote
    remotely, apologise apologize apology, hint annotation, fast quick, afraid scared terrified frightened, explain
    explanation, about around roughly approximately, phone call ring, directly straight, app application, deploy
    deployment, config configuration, char character, wife missus, $ dollar usd, € euro eur, £ gbp, % percent, kg kilo
    kilogram, km kilometre kilometer, minute min, hour hr hrs, pr prs, 1 one once, 2 two twice, 3 three, 4 four, 5 five,
    6 six, 7 seven, 8 eight, 9 nine, 10 ten, 11 eleven, 12 twelve dozen, 14 fourteen, 15 fifteen, 20 twenty, 30 thirty,
    40 forty, 50 fifty, 60 sixty, 90 ninety, 100 hundred, copy cc"""
)
_CANONICAL = {stem(word): stem(group[0]) for group in _SYNONYMS for word in group}


def term(word: str) -> str:
    """One spelling for a word, its forms and its synonyms."""
    return _CANONICAL.get(root := stem(word), root)


def terms(text: str) -> frozenset[str]:
    return frozenset(map(term, text.split()))


# Words whose absence changes no meaning. Unlike search's stop words, these leave "before", "only" and "was" alone.
EMPTY = word_set(
    """a an the i me my we us our you your it its their am is are be been being do does has have to of in on at
    as by for with and that this these those always ever all any please really very so quite just also should must
    shall use uses using used keep keeps stay stays make give add include put cost costs there when whenever if would
    currently still definitely absolutely totally strongly both though thanks"""
)
# Words before a number that make it a value and no label: "under 80", unlike "ticket 80".
DIRECTED = word_set("to from into before after than then over under by if when unless until")

HELPERS = r"(?:(?:have|has|had|do|does|am|is|are|was|were|been|got|just|still|currently|finally) )*"
AUXILIARIES = word_set("am is are was were has have had do does did will would can could may must should shall")
VERBS = terms(
    """accept add address allow answer ask attend avoid begin believe belong book bring build buy call cancel change
    charge check close coach collect come commit contact cook copy cost cover create cycle delete deliver deploy draft
    drink drive drop earn eat edit end expire explain finish fix flag follow format get give go handle help hold host
    include indent join keep know lead learn leave let like live look make manage meet mention merge move need offer
    open own pay play post push put quit quote read remind reply report review run say schedule sell send serve set
    share ship show sign skip sleep smoke speak stay stick stop study suggest support swim switch take talk teach tell
    track train translate travel treat try turn use visit wake walk want watch wear weigh work write be prefer
    love enjoy hate dislike cite confirm default escalate log match name pick recommend refer remove respond return save
    spell summarise summarize test update validate wait warn wrap bake dance paint sing rent"""
)
PAST = word_set(
    """was were had did went got made took ran bought sold left met saw wrote built won lost ate drank gave grew came
    sent paid spent read taught broke found"""
)
# One can do these to many things at once, so a second object says nothing against the first.
MANY_VALUED = terms(
    """like speak play own know visit want need learn study eat drink read watch collect sell offer accept support
    ship deliver serve teach cover allergic interested take attend wear buy bought met saw went friend remind
    grow cook stock contain depend"""
)
SAYING = terms("reply write speak talk")
WISHES = terms("like want")
OWNING = terms("drive ride own")
# One has one of these at a time.
ONE_OF = terms(
    """favourite name address phone email birthday timezone pronouns manager doctor dentist landlord accountant wife
    husband partner girlfriend boyfriend employer budget rent salary deadline limit rate price default main primary
    preferred current minimum maximum ceo owner capital version title database editor size weight height"""
)
SEVERAL_OF = terms(
    """friend sister brother son daughter child cousin aunt uncle colleague coworker neighbour neighbor customer
    student patient supplier hobby goal member employee dog cat pet roommate flatmate teammate"""
)

# Choices that exclude each other.
_OPPOSITES = groups(
    """tabs spaces, short long detailed, formal casual, metric imperial, celsius fahrenheit, british american, dark
    light, single double, beginner intermediate expert, junior senior, camelcase snake_case kebab-case pascalcase,
    window aisle, npm pnpm yarn bun, $ € £, fulltime parttime, enabled disabled, public private, monthly annual weekly
    daily quarterly yearly"""
)
# The ways to want a reply, each with its opposite.
_MANNERS = [
    (terms("short shorter briefer"), terms("long longer detailed detail")),
    (terms("formal formally professional"), terms("casual casually chatty")),
]
CONTRARY = {word: other for pair in _MANNERS for one, other in (pair, pair[::-1]) for word in one}
REPLYING = terms("reply tone")
ASKING = SAYING | WISHES | terms("tone style sound more much need friendly")
# News that puts a known attribute in doubt, though it gives no new value.
BEARS_ON = {
    "diet": terms("meat fish chicken beef pork steak bacon dairy eggs"),
    "employer": terms("job joined retired unemployed freelance"),
    "job": terms("job career retired unemployed"),
}
DAYS = "monday tuesday wednesday thursday friday saturday sunday weekday weekend"
MONTHS = "january february march april june july august september october november december"
LANGUAGES = """english french german spanish italian portuguese dutch polish russian swedish danish norwegian finnish
    greek turkish arabic hebrew hindi urdu chinese mandarin japanese korean thai vietnamese welsh czech"""
_TOOLS = """postgres mysql sqlite mongodb mariadb dynamodb oracle, jest vitest mocha, pytest unittest, pip poetry uv
    conda pipenv, webpack vite rollup esbuild, react vue angular svelte, django flask fastapi rails, python java
    javascript typescript rust golang ruby kotlin php swift scala, aws azure gcp googlecloud heroku vercel netlify fly
    hetzner render, github gitlab bitbucket, jenkins circleci githubactions travis, jira linear trello asana, slack
    teams discord, zoom meet, vim neovim emacs vscode intellij pycharm zed cursor, linux windows macos mac ubuntu
    debian fedora, iphone android pixel ios, chrome firefox safari, stripe paypal square adyen, node deno, quickbooks
    xero, salesforce hubspot pipedrive, notion obsidian evernote confluence, figma sketch, bash zsh fish, shopify
    woocommerce wix squarespace wordpress, docker podman kubernetes, rest graphql grpc, gmail outlook"""
# Things of one sort: either may go with the other, or take its place.
_SORTS = groups(
    f"""{DAYS}, {MONTHS}, {LANGUAGES}, {_TOOLS}, morning afternoon evening night, email text phone whatsapp sms,
    red green blue yellow black white grey orange purple pink brown silver, remote office hybrid onsite"""
)
SORT = {term(word): group[0] for group in _SORTS + _OPPOSITES for word in group}
EXCLUSIVE = frozenset(group[0] for group in _OPPOSITES)
TOOLS = terms(_TOOLS.replace(",", "") + " npm pnpm yarn bun")
TIMES = frozenset(("monday", "january", "morning", "monthly"))  # The sorts that say when.
NUMBER = "number"


def is_number(term: str) -> bool:
    return term.lstrip("-")[:1].isdigit()


def sort_of(term: str) -> str | None:
    """The sort of thing that a term names, known by its first member."""
    return NUMBER if is_number(term) else SORT.get(term)


# Places that hold other places: living in one does not rule out living in a town.
_REGIONS = """africa america asia europe argentina australia austria belgium brazil britain canada chile china colombia
    denmark egypt england finland france germany ghana greece india indonesia ireland israel italy japan kenya korea
    mexico morocco netherlands nigeria norway pakistan peru philippines poland portugal russia scotland spain states
    sweden switzerland thailand turkey uk ukraine usa vietnam wales zealand alberta arizona california colorado florida
    georgia illinois massachusetts michigan ohio ontario oregon quebec texas virginia yorkshire bavaria"""
REGIONS = terms(_REGIONS)
# Places known without their capital letter. None is also a common word, a food or a tool.
PLACES = word_set(
    f"""{_REGIONS} amsterdam athens atlanta auckland austin bangalore bangkok barcelona beijing belfast berlin
    birmingham bogota boston brisbane bristol brooklyn brussels bucharest budapest cairo calgary cardiff chicago
    copenhagen dallas delhi denver detroit dubai dublin edinburgh geneva glasgow hamburg helsinki houston istanbul
    jakarta johannesburg krakow kyiv lagos leeds lima lisbon liverpool london lyon madrid manchester manila melbourne
    miami milan montreal moscow mumbai munich nairobi nashville nyc osaka oslo ottawa paris perth philadelphia portland
    porto prague rome rotterdam santiago seattle seoul shanghai singapore stockholm sydney taipei tallinn tokyo toronto
    valencia vancouver vienna warsaw wellington zurich"""
) | {"new york", "los angeles", "san francisco", "san diego", "hong kong", "cape town", "buenos aires", "new zealand"}
NAMES_LIKE_ADJECTIVES = word_set(
    "gillian lillian cillian florian sebastian maximilian therese mohammed mohamed mildred"
)
# What follows "I'm" or "call me" without being a name.
NOT_NAMES = word_set(
    f"""{DAYS} {LANGUAGES} {JOBS} irish british scottish american canadian mexican indian african asian european
    brazilian nigerian australian egyptian colombian peruvian ukrainian romanian hungarian belgian austrian indonesian
    malaysian ghanaian ethiopian lebanese persian kenyan swiss cuban iraqi iranian israeli saudi pakistani filipino
    filipina latino latina hispanic arab kiwi aussie syrian chilean moroccan jamaican haitian afghan somali nepali
    bengali punjabi tamil kurdish texan black white native jewish muslim christian catholic hindu sikh mormon orthodox
    protestant baptist quaker deaf blind gay queer trans bi vegan aries taurus gemini cancer virgo libra scorpio pisces
    capricorn aquarius type head team tired sorry fine ok okay good great happy sad busy done ready back here home new
    late sick ill free sure bored hungry stuck lost single old crazy lazy cheap picky paranoid stupid naive silly weird
    old-fashioned anything anytime asap later soon tomorrow today tonight now then first once twice again instead only
    directly right early next every out up maybe sometime daily weekly names nothing whatever what after before about
    around from not they he she him her them train bus car bike foot taxi tube adhd autistic urgent required missing
    unknown wrong misspelled spelled spelt hard long short common unusual private"""
)
DESCRIPTIONS = frozenset(map(term, NOT_NAMES))
