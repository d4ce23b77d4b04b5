"""The words that a paraphrase may add, drop or exchange. Any form of a word stands for all its forms."""

from collections import defaultdict

from nightschool.language.comparing.claim_words import DAYS, EMPTY, MONTHS, groups, term, terms, word_set

# Idioms and frames, in order, each with the plain words that say the same.
IDIOMS = {
    # Frames.
    r"(?:is|are) (?:something|what|how|where|when|the (?:one|thing|place|way(?: to go)?))(?: that)?": "is",
    r"^(?:one thing|something|what)(?= i | we )|(?:kind|sort|type)s? of|one of(?= my| our)": "",
    r"a lot(?: of)?|(?:so|very) much": "regularly",
    r"tends? to|(?<!am )try to|happen to|you will find|stands at|(?<=^i )can|(?:am|is|are) able to": "",
    r"(?:know how|get) to(?! the)|ends? up|at any (?:time|point)|no matter what|when(?:ever)? possible": "",
    r"(?:when(?:ever)?|while) (?:you )?(?:talk|speak|writ|repl|answer|respond)\w*(?: (?:to|with) me)?$": "",
    r"(?:am|is) an? (?:big |huge |real )?(\w+(?: \w+)?) (?:fan|lover|enthusiast|buff)": r"like \1",
    r"(?:am|is|works? as) an?(?=(?: \w+){1,3}$)": "is be_a",  # A light verb, to stand against "have a".
    r"us(?:e|es|ed|ing)(?= .+ (?:for|to|as|when) )": "",
    r"(?:^keep|^make|(?<=like )my) (.*(?:s|it|tone|code)) (?!out)(\w+)$": r"\1 is \2",
    r"go(?:es)?(?= \w+ing)|gets?(?= \w+ed\b)": "is",
    r"^(i|we) need": r"\1 want",
    r"(not .*)too": r"\1",
    # Likes.
    r"(?:is|are) (?:\w+ly |just )?(not )?(?:really )?(?:my (?:thing|cup of tea|passion)|(?<=not )for me)": r"i \1like",
    r"(?:is|are) (?:a|my) (?:big |real )?(?:hobby|hobbies|passion|favou?rite things)(?: of mine| to do)?": "i like",
    r"(?:am|is|are) (?:passionate|crazy|mad) about|can not get enough of|(?:my )?preference(?: is)?": "like",
    r"get +(?:\w+ )?(?:joy|pleasure|a kick) (?:from|out of)|would (?:rather|appreciate)|favou?r": "like",
    r"not (?:care for|much of a fan of)|(?:annoy|irritate|bother|disgust)s? me|(?:is|are) gross": "not like",
    r"likes? (?:the )?(?:best|most)|go-to": "favourite",
    # Bans and duties.
    r"(?:stay|keep) (?:away from|off|clear of)|refrain from|cut out|omit|go without|zero|none of|nothing": "not",
    r"^(?:stop|quit)(?= \w+ing)|under no circumstances|a no-go|prohibited|off the (?:table|menu)": "not",
    r"(?:keep|leave) (.{1,40}?) out(?: of)?": r"not \1 in",
    r"leave (.{1,40}?) (?:alone|untouched)": r"not touch \1",
    r"(\w+)-free|(gluten|dairy|sugar|meat) free|no-(\w+)": r"not \1\2\3",
    r"un(\w{4,}(?:ed|able)|able|clear|sure|safe|fair|necessary|happy|familiar|kind)": r"not \1",
    r"(?:for|to) me$": "",
    r"teetotal\w*": "not drink",
    r"not (?:must|needs?|needed|requires?|required|necessary)|no need (?:to|for)|optional": "needless",
    r"(?:not|never|no) (.{1,60}?) (?:without|until) (.+)": r"\2 before \1",
    r"(not|never|no)((?: .{1,40}?)?) (?:allowed|permitted)": r"\1\2",
    r"(?:can|may)(?= not| never)|(?:is|are) (?:a must|mandatory|compulsory|essential)": "must",
    r"(?:get )?my (?:ok|okay|permission|go-ahead)": "my approval",
    # Amounts and times.
    r"with no": "without",
    r"no charge|no cost|free of charge|complimentary": "free",
    r"prior to|ahead of|earlier than": "before",
    r"later than": "after",
    r"(?:more|greater|longer) than": "over",
    r"(?:up to|(?:a )?max(?:imum)?(?: of)?|(?:capped|limited) (?:at|to))(?= [$£€]?\d)": "under",
    r"(?:every|each|once a) day": "daily",
    r"(?:every|each|once a) (week|month|year|night|quarter|hour)": r"\1ly",
    r"every (?:two|2|other) weeks?|biweekly": "fortnightly",
    r"(?:business|working) days?": "workday",
    r"most (?:days|of the time)|(?:most|the (?:majority|bulk)) of|for the most part|in general": "usually",
    r"(\w+)[ -]years?[ -]old": r"\1",
    r"(\d+|one|two|three|four|five|six)-([a-z]+)": r"\1 \2",
    r"(within|per) (?:one|1)": r"\1",
    r"(\d+)x": r"\1 times",
    r"(\d+),(\d{3})|(\d+):00([ap]m)?": r"\1\2\3\4",
    r"([$£€])(\d[\d.]*)": r"\2 \1",
    # Phrases that a word can stand for.
    r"call me|refer to me as|address me as|i go by": "my name",
    r"(?:is|are) (?:called|named)(?! by| from| in| when| after| before)|(?:called|named)(?= \w+$)": "name",
    r"(?:am|is) (?:an? |the )?(?:parent|mum|mom|dad|mother|father) (?:of|to) (\w+)$": r"have \1 children",
    r"(?:am|is) (?:an? |the )?(?:parent|mum|mom|dad|mother|father) (?:of|to)": "have",
    r"suffers? (?:from|with)|diagnosed with": "have",
    r"(?:scare|frighten)s? me|terrif(?:y|ies) me": "i am afraid",
    r"is my home ?town|my home ?town is": "i am from",
    r"(?:an? )?early (?:bird|riser)": "morning person",
    r"by myself|on my own": "alone",
    r"(?:runs?|running|relies|rely|built|based) on|(?:go|goes|stick) (?:with|through)|stick to|power(?:s|ed)": "use",
    r"(?:built|made) (?:with|using)|hosted on": "use",
    r"(in|for|with|use) go": r"\1 golang",
    r"(?:go|goes) out": "is sent",
    r"(send|sent) out": r"\1",
    r"(?:give|given|hand|handed) out": "share",
    r"(?:works?|working) out": "exercise",
    r"takes? place|(?:is|are) held": "happen",
    r"get in touch with|reach out to": "contact",
    r"get back to|hear back": "reply",
    r"let me know|give me a heads[ -]up|keep me posted": "tell me",
    r"walk me through": "explain",
    r"to the point|short and sweet": "short",
    r"grew up|(?:was|were) (?:raised|brought up)": "childhood",
    r"(?:go|goes) to (?:bed|sleep)": "bedtime",
    r"(?:am|is) new to": "is beginner",
    r"(?:make|makes|making) (?:things |stuff |anything )?up": "invent",
    r"pull requests?": "pr",
    r"(front|back|code|data|hard|week|up) (end|base|coded?|day|front)(s?)": r"\1\2\3",
    r"(follow|back|stand|set|check)s?[ -]ups?": r"\1up",
    r"([a-z]+)-([a-z]+)": r"\1\2",
}

IRREGULAR = {
    form: verb
    for verb, *forms in groups(
        """write wrote written, build built, send sent, keep kept, teach taught, pay paid, make made, give gave given,
        take took taken, get got, do done, go went gone, sell sold, buy bought, hold held, run ran, drive drove driven,
        speak spoke spoken, eat ate eaten, lead led, show shown, choose chose chosen, tell told, wear worn, see seen,
        have has, person people, know known, spend spent, find found, meet met"""
    )
    for form in forms
}

PREPOSITIONS = word_set("to for with by in on at as via through into onto during when whenever if")
ALIKE_LINKS = groups("in on at during when whenever if, to into onto on, in with via through, by via through as")

# Words that say little, by kind. Either side of a paraphrase may add some.
_LIGHT_NOUNS = terms(
    """reply message code codebase project repo app company business team time place location tone style format unit
    system tool platform software version routine habit diet lifestyle job profession occupation career policy rule
    standard convention practice option choice level total amount word language output field area industry
    household manner approach term tooling stack setup"""
)
# Except as its subject, these narrow a statement: "no emojis in code".
NARROWING = terms("code app team company business job output")
_LIGHT_VERBS = terms(
    """have use add include put give make take write build base locate store hold host send show provide offer follow
    apply set contain come handle manage accept mention schedule serve need run appear exist involve operate get go keep
    be_a"""
)
_LIGHT_ADVERBS = terms("always usually mostly normally typically mainly regularly directly")
LIGHT = {
    root: kind
    for kind, roots in {"noun": _LIGHT_NOUNS, "verb": _LIGHT_VERBS, "adverb": _LIGHT_ADVERBS}.items()
    for root in roots
}
# Words that say nothing, beyond the roles of the others.
FREE = (EMPTY | PREPOSITIONS) - word_set(
    "i me we us and always have has use uses using used add include put give make keep keeps"
)
FREE |= word_set(
    """, 's mine myself ours here actually basically simply pretty super truly real generally personally anything
    something everything stuff thing things way whole entire each every per which where what how about around roughly
    approximately was were within ought ensure fully completely entirely extremely seriously deeply badly severely
    terribly highly strictly exactly precisely certainly obviously avid keen severe actual remain remains inside doing
    done whatsoever possible proper properly happen happens part"""
)

# Each word, with the words that make it needless: "the main branch" is "main".
_IMPLIED = f"""address: email; alcohol: drink; book novel: read; branch: main master develop trunk; character long
    length: line; cigarette: smoke; city: live; database: postgres mysql sqlite mongodb mariadb; day: {DAYS}; discount
    off: %; door: open close; drink: coffee tea alcohol wine beer caffeine milk soda; eat food dish meal cuisine: meat
    pork beef fish seafood shellfish gluten dairy spicy vegan vegetarian sushi nut; eat meal: breakfast lunch dinner;
    editor: vim neovim emacs vscode; fluent native: speak; folder: src tests spec docs; framework: react vue angular
    svelte django flask fastapi rails pytest jest; game: chess poker; hour time: open close; indentation: tabs spaces;
    listen: podcast music audiobook; machine computer laptop: mac linux windows; mark point: exclamation; market
    audience: target; measurement: metric imperial; member: staff; message: text sms commit; month: {MONTHS}; mood:
    imperative; music listen: jazz rock classical metal pop techno blues folk; name: snake_case camelcase kebabcase
    pascalcase; new: feature; old year age: turned aged; package manager dependency install: npm pnpm yarn bun pip
    poetry uv; payment pay charge price fee: $ € £; pet: cat dog rabbit hamster parrot; point list: bullet; process
    processor: payment; provider cloud: aws azure gcp; reaction: allergic allergy; read: novel fiction book; record:
    vinyl; ride: bike; runner run: test pytest jest; seat: window aisle; server environment: staging prod; shop: open;
    spelling: british american; sport: tennis football soccer golf; student: phd; suite: test; temperature degree:
    celsius fahrenheit; test: coverage; test: pytest jest vitest; theme mode: dark light; timezone: utc gmt cet est pst;
    trouble: difficult; valid good last: days; variable: global; voice: passive; watch: film tv; weekly: {DAYS}; work:
    job shift retired remote; write speak talk: reply"""
IMPLIED_BY: dict[str, set[str]] = defaultdict(set)
for _entry in _IMPLIED.split(";"):
    _needless, _implying = map(terms, _entry.split(":"))
    for _root in _needless:
        IMPLIED_BY[_root] |= _implying

# Words that can stand for each other when all else agrees. A word may be in several groups, which do not join.
_ALIKE = """use add include put contain, use have, get have, get receive, keep have, keep store, keep use, keep make,
    keep write, keep give, keep put, single 1, need write, use follow, use apply, use take, use accept, have include
    contain, have add put, have offer provide, have own owner, need add include put, shop store, give provide offer,
    give include add, give show, accept take, store hold save, store live locate, live base locate reside home, write
    reply, send deliver, ship deliver, send report, make create, build make, handle manage, handle own maintain, run
    manage, run execute, run operate, lead head manage, mention discuss, mention include, mention quote, tell inform
    notify, say tell, speak talk, language wording, location site, invent fabricate, check verify confirm, ask consult
    confirm, ask permission, review check, edit modify change alter touch, eat touch consume, drink touch consume, learn
    study, work job, job profession occupation career, escalate forward pass refer, book schedule, book reserve,
    appointment booking, begin open, end finish, end close, start found establish, show see display, choose pick select,
    help assist, fix repair, try attempt, try aim goal, want wish hope aim goal, like fan lover, like hobby, allow
    permit may can ok okay fine acceptable, deploy release ship, explain describe, attach enclose, cc copy, greet
    greeting, pay settle, cost charge fee price, price rate, due deadline, limit cap maximum max, discount off, lead
    prospect, employee worker, colleague coworker teammate, company business firm, office headquarters hq, class lesson
    session, trip journey travel, daughter girl, son boy, dog pup puppy, cat kitty, wife spouse, husband spouse,
    grandmother grandma granny nan, grandfather grandpa grandad, house home, car vehicle, mode theme, plane flight fly,
    food dish meal cuisine, run jog, exercise workout, take drink, football soccer, university college uni, holiday
    break, illness disease condition, ill sick, hurt pain ache sore, afraid fear scare terrify frighten phobia, allergic
    allergy, difficult hard trouble struggle tough, easy simple, simple clear, short small, long big, friendly warm,
    polite courteous, formal professional, casual conversational chatty, direct blunt frank, cheap inexpensive
    affordable, expensive pricey costly, quiet calm, loud noisy, spicy hot, main primary, main biggest top, bad poor
    terrible awful, good great excellent, correct accurate right, wrong incorrect, usually mostly normally typically
    mainly, often frequently regularly, rarely seldom, sometimes occasionally, only exclusively solely, immediately
    promptly asap, yearly annual, folder directory dir, bug defect issue, error exception, error failure, function
    method, dependency package library lib, environment env, infrastructure infra, development dev, developer dev,
    information info, specification spec, variable var, argument parameter arg param, authentication auth, secret
    credential, ticket issue, pass green succeed, code codebase, repo project codebase, reply message, reply output,
    summary recap overview tldr, jargon buzzword, emoji emoticon, picture image, invoice bill, refund reimburse, quote
    estimate, competitor rival competition, cite citation, member membership, supplier vendor, fiscal financial, notice
    warning, mark point, licence license, grey gray, centre center, organise organize, summarise summarize summary,
    british uk, birthday born, birthplace born, tone style voice, tv television, phone mobile cellphone, night
    nighttime, sit seat, handle responsibility, motorbike motorcycle, rubbish trash garbage, autumn fall, maths math, 9
    9am, 10 10am, 11 11am, 12 12pm, 2 2pm, 3 3pm, 4 4pm, message msg, meeting mtg, appointment appt, quantity qty,
    password pwd, account acct, department dept, minimum min"""
ALIKE: dict[str, set[str]] = defaultdict(set)
for _group in groups(_ALIKE):
    for _word in _group:
        ALIKE[term(_word)].update(map(term, _group))

# A spare one of these turns a statement round: "hints are optional", "guests may bring dogs".
REVERSING = terms("needless may without rarely seldom sometimes partly")
PERIODS = terms("second minute hour day workday week month year")

# To deny one of these is to affirm the other.
OPPOSITES = frozenset(
    frozenset(map(term, pair))
    for pair in groups(
        """short long, short detailed, short ramble, short waffle, small big, formal casual, simple complicated, simple
    complex, good bad, open close, include exclude, enable disable, public private, cheap expensive, quiet loud, easy
    difficult, polite rude, late punctual, specific vague, allow forbid, accept refuse, accept reject, spicy mild, fast
    slow, lefthanded righthanded, ascending descending"""
    )
)
