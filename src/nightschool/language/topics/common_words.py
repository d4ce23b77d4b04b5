"""The words of ordinary talk, which name no topic. Each stands for all its forms."""

from nightschool.language.words import STOP_WORDS, stem

# Never part of a topic's name.
_FILLER = """
able absolutely accept achieve actual add adjust admire afraid agree ago ahead allow almost alone along already alright
although always amazing among another anybody anymore anyone anything anyway anywhere appear apply appreciate approach
around ask assume ate available avoid away awesome awful back bad basic beautiful became become began begin behind
believe best better beyond big bit boring bought break bring broke brought built busy buy bye call came cannot cant
catch certain change cheap check cheers choose clear close come common compare complete consider continue cool correct
crazy create curious current cute daily decide definitely describe detailed different difficult discuss done dont due
early easy either else enjoy enough ensure entire especially etc even ever every everybody everyone everything exact
excited expect explain explore fantastic far fast favorite favourite feel felt final find fine finish first fix focus
follow forget forgot forward found free full fun funny gave general generate get give given glad go goes gone gonna
good got gotta gotten great guess haha hahaha half handle happen happy hard hate hear heard hello help hey hi high hmm
hold hope however huge implement important improve include incredible inspire instead interesting involve keep kept
kind kinda knew know large last late later latest learnt least leave left less let like likely little lol long look
lost lot love low made main make manage many may maybe mean meant meet mention met might mine miss much must need never
new next nice normal nothing often oh ok okay old omg one ones others overall past per perfect perhaps pick please plus
possible prefer prepare pretty previous probably proud provide put quick quite ran rather ready real really recent
recommend remember remind right sad said saw say second see seem seen send sent several shall share short show similar
simple since small somebody someone something sometimes somewhere soon sorry sound special specific spend spent start
stay still stop strong stuck suggest summarise summarize super suppose sure take taken talk tell thank think third
though thought three tired today together told tomorrow tonight took top total tough towards true try turn two
understand unless upon us use useful usual various via visit wait wanna want watch well went whatever whether whole
wish within without wonder wont worry worth wow wrong wrote yeah yep yes yesterday yet four five six seven eight ten
monday tuesday wednesday thursday friday saturday sunday january february march april june july august september
october november december morning afternoon evening night day week weekend month year hour minute time thing stuff way
"""

# Part of a name at most: "training" is no topic, and "marathon training" is one.
_GENERAL = """
account action activity address advice agenda amount analysis answer api app application area argument array article
assistant attention balance base benefit body book box branch bug build business button card care case category chance
challenge chapter character chat choice class client code colleague column command comment commit community company
component concept config configuration connection content context conversation copy cost couple course customer data
database date deadline deal decision default deploy description design detail development difference dinner doc
document draft edit effect effort email end energy environment error event example experience fact family feature
feedback field figure file folder food form format friend function future game goal group guide guy hand head home house
idea image impact info information input instruction issue item job journey key kid language learning letter level life
line link list log lunch mail man matter meeting memory message method mind mistake mode model module moment money name
note number object opinion opportunity option order output page paper paragraph parent part party people performance
person photo pic picture piece place plan play point post power practice present price problem process product program
progress project purpose query question read reason reply report request resource response rest result review role room
row rule run schedule screen script section sense sentence server service session set setup side site situation size
skill solution source space stage state status step story strategy string structure style subject summary support
system table task team term test text tip title tool topic track training trip type update user value variable version
view website woman word work world write mom mum dad mother father brother sister wife husband son daughter partner boss
"""

FILLER = frozenset(map(stem, (*STOP_WORDS, *_FILLER.split())))
GENERAL = frozenset(map(stem, _GENERAL.split()))
