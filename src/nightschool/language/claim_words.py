"""The English vocabulary with which statements are read and compared. Any form of a word stands for all its forms."""

from nightschool.language.words import stem


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",")]


# Phrases become one word, so that they compare as one.
PHRASES = {
    r"can ?not (?:stand|bear|abide)|hates?|dislikes?|detests?|loathes?|despises?": "not like",
    r"(?:am|is|are) (not )?(?:a )?(?:big |huge )?(?:fan of|into|keen on|fond of)": r"\1like",
    r"(?:have|has) an? (\w+) allergy|(?:have|has) an allergy to (\w+)": r"is allergic to \1\2",
    r"(?:have|has) got": "have",
    r"(?:am|is|are) fluent in": "speak",
    r"(?:do|does) not eat meat$": "is vegetarian",
    r"(?:is|are) (?:banned|forbidden|not allowed|not permitted|off limits)": "is not",
    r"(?:am|is|are) closed": "is not open",
    r"make sure(?: to| that)?|be sure to|(?:do not forget|remember) to|i (?:want|need|would like) you to": "always",
    r"check with me|ask me|get my (?:ok|okay|permission)": "ask",
    r"(?:my) sign[ -]off": "my approval",
    r"sign(?:s|ing)?[ -]off": "sign",
    r"bring up|talk about": "mention",
    r"from home": "remotely",
    r"no more than|at most|up to(?= \d+ \w)|less than|fewer than": "under",
    r"(time|vs|github|google|bullet|full|part)[ -](zone|code|actions|cloud|points?|time)": r"\1\2",
    r"(?:e-?mail) address|e-mail": "email",
    r"(?:phone|mobile|cell|telephone) number|(?<=my )number(?= is)": "phone",
}
NUMBER_FORMS = {
    r"(\d) ?([ap])\.?m\b\.?": r"\1\2m",
    r"(\d) in the morning": r"\1am",
    r"(\d) in the (?:afternoon|evening)": r"\1pm",
    r"(\d+)(?:st|nd|rd|th)\b": r"\1",
}

_SYNONYMS = _groups(
    """like love enjoy adore prefer favour favor, short brief concise succinct terse, long lengthy verbose,
    reply answer response respond, detailed thorough, casual informal relaxed, child children kid, mother mum mom,
    father dad, manager boss supervisor, customer client, employee staff, need require, big large, begin start,
    price pricing, delete remove, favourite favorite fave fav, colour color, cycle bike bicycle, film movie,
    postgres postgresql, javascript js, typescript ts, kubernetes k8s, repo repository, doc documentation,
    database db, production prod, indent indentation, bullet bulletpoint, flat apartment, holiday vacation,
    approve approval, shop store, buy purchase, doctor gp physician, under below, over above, each every per,
    simple plain, picture photo image, british uk, remote remotely, apologise apologize apology, hint annotation,
    $ dollar usd, € euro eur, £ gbp, % percent, 2 two, 3 three, 4 four, 5 five, 6 six, 7 seven, 8 eight, 9 nine,
    1 one, 10 ten, 11 eleven, 12 twelve, 15 fifteen, 20 twenty, 30 thirty, 40 forty, 50 fifty, 60 sixty"""
)
_CANONICAL = {stem(word): stem(group[0]) for group in _SYNONYMS for word in group}


def term(word: str) -> str:
    """One spelling for a word, its forms and its synonyms."""
    return _CANONICAL.get(root := stem(word), root)


def _terms(text: str) -> frozenset[str]:
    return frozenset(map(term, text.split()))


# Words whose absence changes no meaning. Unlike search's stop words, these leave "before", "only" and "was" alone.
EMPTY = _words(
    """a an the i me my we us our you your it its their them am is are be been being do does has have to of in on at
    as by for with and that this these those always ever all any please really very so quite just too also should must
    shall use uses using used keep keeps stay stays make give add include put cost costs there when whenever if would
    currently still definitely absolutely totally strongly both though thanks"""
)
# Where these appear, the same words in another order mean something else.
DIRECTED = _words("to from into before after than then over under by if when unless until")

AUXILIARIES = _words("am is are was were has have had do does did will would can could may must should shall")
VERBS = _terms(
    """accept add address allow answer ask attend avoid begin believe belong book bring build buy call cancel change
    charge check close coach collect come commit contact cook copy cost cover create cycle delete deliver deploy draft
    drink drive drop earn eat edit end expire explain finish fix flag follow format get give go handle help hold host
    include indent join keep know lead learn leave let like live look make manage meet mention merge move need offer
    open own pay play post push put quit quote read remind reply report review run say schedule sell send serve set
    share ship show sign skip sleep smoke speak stay stick stop study suggest support swim switch take talk teach tell
    track train translate travel treat try turn use visit wake walk want watch wear weigh work write be"""
)
PAST = _words(
    """was were had did went got made took ran bought sold left met saw wrote built won lost ate drank gave grew came
    sent paid spent read taught broke found"""
)
# One can do these to many things at once, so a second object says nothing against the first.
MANY_VALUED = _terms(
    """like speak play own know visit want need learn study eat drink read watch collect sell offer accept support
    ship deliver serve teach handle cover allergic interested take attend wear buy bought met saw went friend remind
    grow cook stock contain depend"""
)
# One has one of these at a time.
ONE_OF = _terms(
    """favourite name address phone email birthday timezone pronouns manager doctor dentist landlord accountant wife
    husband partner girlfriend boyfriend employer budget rent salary deadline limit rate price default main primary
    preferred current minimum maximum ceo owner capital version title size weight height"""
)
SEVERAL_OF = _terms(
    """friend sister brother son daughter child cousin aunt uncle colleague coworker neighbour neighbor customer
    student patient supplier hobby goal member employee dog cat pet roommate flatmate teammate"""
)
# A number after one of these says which thing is meant, not how much of it there is.
LABELS = _terms("ticket order issue invoice pr bug item number note fact task case chapter step room # no id")

# Choices that exclude each other.
_OPPOSITES = _groups(
    """tabs spaces, short long detailed, formal casual, metric imperial, celsius fahrenheit, british american,
    dark light, single double, camelcase snake_case kebab-case pascalcase, window aisle, npm pnpm yarn bun,
    $ € £, fulltime parttime, enabled disabled, public private, monthly annual weekly daily quarterly yearly"""
)
DAYS = "monday tuesday wednesday thursday friday saturday sunday weekday weekend"
MONTHS = "january february march april june july august september october november december"
LANGUAGES = """english french german spanish italian portuguese dutch polish russian swedish danish norwegian finnish
    greek turkish arabic hebrew hindi urdu chinese mandarin japanese korean thai vietnamese welsh czech"""
_TOOLS = """postgres mysql sqlite mongodb mariadb dynamodb oracle, jest vitest mocha, pytest unittest,
    pip poetry uv conda pipenv, webpack vite rollup esbuild, react vue angular svelte, django flask fastapi rails,
    python java javascript typescript rust golang ruby kotlin php swift scala, aws azure gcp googlecloud heroku vercel
    netlify fly hetzner render, github gitlab bitbucket, jenkins circleci githubactions travis, jira linear trello
    asana, slack teams discord, zoom meet, vim neovim emacs vscode intellij pycharm zed cursor, linux windows macos mac
    ubuntu debian fedora, iphone android pixel ios, chrome firefox safari, stripe paypal square adyen,
    quickbooks xero, salesforce hubspot pipedrive, notion obsidian evernote confluence, figma sketch, bash zsh fish,
    shopify woocommerce wix squarespace wordpress, docker podman kubernetes, rest graphql grpc, gmail outlook"""
# Things of one sort: either may go with the other, or take its place.
_SORTS = _groups(
    f"""{DAYS}, {MONTHS}, {LANGUAGES}, {_TOOLS}, morning afternoon evening night, email text phone whatsapp sms,
    red green blue yellow black white grey orange purple pink brown silver, remote office hybrid onsite"""
)
SORT = {term(word): group[0] for group in _SORTS + _OPPOSITES for word in group}
EXCLUSIVE = frozenset(group[0] for group in _OPPOSITES)
TOOLS = _terms(_TOOLS.replace(",", "") + " npm pnpm yarn bun")

JOBS = """teacher nurse doctor engineer developer programmer designer manager analyst lawyer accountant chef plumber
    electrician carpenter mechanic driver scientist researcher professor lecturer consultant architect pharmacist
    dentist therapist journalist librarian paramedic midwife barista cashier director officer assistant technician
    surgeon vet pilot firefighter receptionist recruiter editor translator founder ceo cto intern student"""

# Places that hold other places: living in one does not rule out living in a town.
REGIONS = _terms(
    """africa america asia europe argentina australia austria belgium brazil britain canada chile china colombia
    denmark egypt england finland france germany ghana greece india indonesia ireland israel italy japan kenya korea
    mexico morocco netherlands nigeria norway pakistan peru philippines poland portugal russia scotland spain states
    sweden switzerland thailand turkey uk ukraine usa vietnam wales zealand alberta arizona california colorado florida
    georgia illinois massachusetts michigan ohio ontario oregon quebec texas virginia yorkshire bavaria"""
)
# What follows "I'm" or "call me" without being a name.
NOT_NAMES = _words(
    f"""{DAYS} {LANGUAGES} {JOBS} irish british scottish american canadian mexican indian african asian european
    kenyan swiss cuban iraqi iranian israeli saudi pakistani filipino filipina latino latina hispanic arab kiwi aussie
    korean syrian chilean moroccan jamaican haitian afghan somali nepali bengali punjabi tamil kurdish german texan
    black white native jewish muslim christian catholic hindu sikh mormon orthodox protestant baptist quaker deaf blind
    gay queer trans bi vegan aries taurus gemini cancer virgo libra scorpio pisces capricorn aquarius type head team
    tired sorry fine ok okay good great happy sad busy done ready back here home new late sick ill free sure bored
    hungry stuck lost single old crazy lazy cheap picky paranoid stupid naive silly weird old-fashioned anything
    anytime asap later soon tomorrow today tonight now then first once twice again instead only directly right early
    next every out up maybe sometime daily weekly names nothing whatever what after before about around from not
    urgent required missing unknown wrong misspelled spelled spelt hard long short common unusual private"""
)
