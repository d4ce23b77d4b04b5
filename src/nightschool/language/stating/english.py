"""Tells English from other languages, by script and by the commonest small words."""

from nightschool.language.stating.pasted import mask_quotations
from nightschool.language.words import STOP_WORDS, fold, words

_FOREIGN_WORDS = {
    "German": "ich ist und nicht das der ein eine mein meine wir bin habe mit auf bitte immer nie sind fur kein keine",
    "French": "je suis est et les une mon mes nous vous pas ne dans avec pour toujours jamais ai du des aime",
    "Spanish": "yo el los las una es mi mis tengo vivo que por para con en siempre nunca gusta estoy y de la",
    "Portuguese": "eu sou meu minha nao uma em com tenho moro gosto sempre voce",
    "Italian": "io sono il mio di che ho piace nel della gli",
    "Dutch": "ik het een mijn niet wij heb woon altijd nooit voor zijn",
    "Nordic": "jag jeg och og ikke inte ar er har hedder heter bor alltid olen minun",
    "Slavic": "jestem mam sie moj moja jest jsem zawsze na w",
    "Turkish": "benim bir ve icin cok degil",
    "Indonesian": "saya aku tidak yang dan adalah suka",
    "Hindi": "mera meri hai hoon nahi mujhe",
}
_FOREIGN = frozenset(" ".join(_FOREIGN_WORDS.values()).split())
_ENGLISH = STOP_WORDS - set("admost") | {"always", "never", "live", "name", "use"}
_PAST_LATIN = "\u0250"


def is_english(text: str) -> bool:
    """False on evidence of another language. "Noor speaks Urdu" gives none either way, and passes."""
    unquoted = fold(mask_quotations(text))
    letters = [character for character in unquoted if character.isalpha()]
    if 3 * sum(letter >= _PAST_LATIN for letter in letters) > len(letters):
        return False
    said = words(unquoted)
    foreign = sum(word in _FOREIGN for word in said)
    return not foreign or foreign < sum(word in _ENGLISH for word in said)
