"""Animals in four languages, with subcategories after Troyer, Moscovitch and Winocur 1997."""

from functools import cache

_LANGUAGES = ("en", "de", "fr", "ko")
# Subcategories; then, in each language, the animals that belong to all of them.
_TABLE = """
pet canine; dog, puppy; hund, welpe; chien, chiot; 개, 강아지
pet feline; cat, kitten; katze, kater; chat, chaton; 고양이
pet rodent; hamster, gerbil; hamster; hamster; 햄스터
pet rodent; guinea pig; meerschweinchen; cochon d'inde, cobaye; 기니피그
pet woods; rabbit, bunny, hare; kaninchen, hase; lapin, lièvre; 토끼
pet bird; parrot; papagei; perroquet; 앵무새
pet bird; budgie, parakeet; wellensittich; perruche; 잉꼬
pet bird; canary; kanarienvogel; canari; 카나리아
pet fish water; goldfish; goldfisch; poisson rouge; 금붕어
farm bovine; cow, calf; kuh, kalb, rind; vache, veau; 소, 젖소, 송아지
farm bovine; bull, ox; stier, ochse; taureau, bœuf, boeuf; 황소
farm bovine; sheep, lamb, ram; schaf, lamm; mouton, agneau, brebis; 양
farm bovine; goat; ziege; chèvre, bouc; 염소
farm; pig, hog; schwein, ferkel, sau; cochon, porc; 돼지
farm burden; horse, pony; pferd, pony, fohlen; cheval, poney, jument; 말, 망아지
farm burden; donkey, mule; esel, maultier; âne, mulet; 당나귀, 노새
farm bird; chicken, hen, rooster, chick; huhn, henne, hahn, küken; poule, coq, poulet, poussin; 닭, 병아리
farm bird; duck; ente; canard; 오리
farm bird; goose; gans; oie; 거위, 기러기
farm bird; turkey; truthahn, pute; dinde, dindon; 칠면조
africa feline; lion; löwe; lion; 사자
africa feline; tiger; tiger; tigre; 호랑이
africa feline; leopard, panther; leopard, panther; léopard, panthère; 표범
africa feline; cheetah; gepard; guépard; 치타
feline; jaguar; jaguar; jaguar; 재규어
woods feline; cougar, puma, mountain lion; puma; puma; 퓨마
woods feline; lynx, bobcat; luchs; lynx; 스라소니, 살쾡이
africa; elephant; elefant; éléphant; 코끼리
africa; giraffe; giraffe; girafe; 기린
africa; zebra; zebra; zèbre; 얼룩말
africa; rhino, rhinoceros; nashorn; rhinocéros; 코뿔소
africa; hippo, hippopotamus; nilpferd, flusspferd; hippopotame; 하마
africa deer; antelope, gazelle, impala; antilope, gazelle; antilope, gazelle; 영양, 가젤
africa deer; gnu, wildebeest; gnu; gnou; 누
africa canine; hyena, jackal; hyäne, schakal; hyène, chacal; 하이에나, 자칼
africa; meerkat; erdmännchen; suricate; 미어캣
africa bird; ostrich; strauß, strauss; autruche; 타조
africa burden; camel; kamel, dromedar; chameau, dromadaire; 낙타
africa woods bovine; buffalo, bison; büffel, bison; buffle, bison; 물소, 들소
africa primate; monkey, ape, baboon; affe, pavian; singe, babouin; 원숭이
africa primate; gorilla; gorilla; gorille; 고릴라
africa primate; chimpanzee, chimp; schimpanse; chimpanzé; 침팬지
primate; orangutan; orang-utan; orang-outan; 오랑우탄
burden; llama, alpaca; lama, alpaka; lama, alpaga; 라마, 알파카
australia; kangaroo, wallaby; känguru; kangourou; 캥거루
australia; koala, wombat; koala; koala; 코알라
australia water; platypus; schnabeltier; ornithorynque; 오리너구리
australia bird; emu; emu; émeu; 에뮤
woods bear; bear, grizzly; bär, braunbär; ours; 곰
bear; panda; panda; panda; 판다, 팬더
arctic bear; polar bear; eisbär; ours polaire, ours blanc; 북극곰
arctic water bird; penguin; pinguin; pingouin, manchot; 펭귄
arctic water; seal, sea lion, walrus; robbe, seehund, seelöwe, walross; phoque, otarie, morse; 물개, 물범, 바다표범
arctic deer; reindeer, caribou; rentier; renne, caribou; 순록
woods deer; deer; reh, hirsch; cerf, biche, chevreuil; 사슴, 노루, 고라니
woods deer; moose, elk; elch; élan, orignal; 엘크
woods canine; wolf, coyote; wolf, kojote; loup, coyote; 늑대, 이리
woods canine; fox; fuchs; renard; 여우
woods; boar; wildschwein; sanglier; 멧돼지
woods; raccoon; waschbär; raton laveur; 너구리
woods; hedgehog; igel; hérisson; 고슴도치
woods weasel; badger, skunk; dachs, stinktier; blaireau, moufette; 오소리, 스컹크
weasel; weasel, ferret, mink; wiesel, marder, frettchen; belette, fouine, furet; 족제비
weasel water; otter; otter; loutre; 수달
woods rodent; squirrel, chipmunk; eichhörnchen; écureuil; 다람쥐, 청설모
woods rodent water; beaver; biber; castor; 비버
rodent; mouse, rat; maus, ratte; souris, rat; 쥐, 생쥐
rodent; mole, gopher, groundhog; maulwurf, murmeltier; taupe, marmotte; 두더지
woods rodent; porcupine; stachelschwein; porc-épic; 호저
woods; bat; fledermaus; chauve-souris; 박쥐
water; whale, orca; wal, orca; baleine, orque; 고래
water; dolphin; delfin, delphin; dauphin; 돌고래
water fish; shark; hai, haifisch; requin; 상어
water fish; fish; fisch; poisson; 물고기, 생선
water fish; salmon, trout; lachs, forelle; saumon, truite; 연어, 송어
water fish; tuna, cod, herring, mackerel; thunfisch, hering, makrele; thon, morue, sardine; 참치, 고등어, 갈치, 명태
water fish; carp, pike, bass, eel; karpfen, hecht, barsch, aal; carpe, brochet, anguille; 잉어, 붕어, 장어
water; octopus, squid; krake, tintenfisch; pieuvre, poulpe, calamar; 문어, 오징어, 낙지
water; crab, lobster, shrimp; krebs, krabbe, hummer, garnele; crabe, homard, crevette; 게, 가재, 새우
water; jellyfish, starfish, seahorse; qualle, seestern, seepferdchen; méduse, hippocampe; 해파리, 불가사리, 해마
water; oyster, clam, mussel; auster, muschel; huître, moule; 굴, 조개
africa reptile water; crocodile, alligator; krokodil, alligator; crocodile, alligator; 악어
reptile water; turtle, tortoise; schildkröte; tortue; 거북, 거북이
reptile water; frog, toad; frosch, kröte; grenouille, crapaud; 개구리, 두꺼비
reptile; snake, cobra, python; schlange, kobra, python; serpent, vipère, couleuvre, cobra, python; 뱀, 구렁이
reptile; lizard, gecko, iguana; eidechse, echse, gecko, leguan; lézard, gecko, iguane; 도마뱀, 이구아나
reptile; chameleon, salamander; chamäleon, salamander; caméléon, salamandre; 카멜레온, 도롱뇽
bird; bird; vogel; oiseau; 새
bird; eagle, hawk, falcon, vulture; adler, falke, bussard, geier; aigle, faucon, buse, vautour; 독수리, 매
bird; owl; eule, uhu; hibou, chouette; 부엉이, 올빼미
bird; sparrow, robin, finch; spatz, rotkehlchen, fink, meise; moineau, rouge-gorge, mésange; 참새
bird; blackbird, swallow, woodpecker; amsel, drossel, schwalbe, specht; merle, hirondelle; 제비, 딱따구리, 뻐꾸기
bird; crow, raven, magpie; krähe, rabe, elster; corbeau, corneille, pie; 까마귀, 까치
bird; pigeon, dove; taube; pigeon, colombe; 비둘기
bird; seagull, pelican, swan; möwe, pelikan, schwan; mouette, pélican, cygne; 갈매기, 펠리컨, 백조
bird; stork, heron, flamingo; storch, reiher, flamingo; cigogne, héron, flamant; 황새, 학, 두루미, 홍학
bird; peacock, pheasant; pfau, fasan; paon, faisan; 공작, 꿩
insect; ant, beetle, ladybug, ladybird; ameise, käfer, marienkäfer; fourmi, scarabée, coccinelle; 개미, 무당벌레
insect; bee, wasp; biene, wespe, hummel; abeille, guêpe, bourdon; 벌, 꿀벌, 말벌
insect; fly, mosquito, dragonfly; fliege, mücke, libelle; mouche, moustique, libellule; 파리, 모기, 잠자리
insect; butterfly, moth, caterpillar; schmetterling, motte, raupe; papillon, chenille; 나비, 나방, 애벌레
insect; grasshopper, cricket, cockroach; heuschrecke, grille, kakerlake; sauterelle, cafard; 메뚜기, 매미, 바퀴벌레
insect; spider, scorpion; spinne, skorpion; araignée, scorpion; 거미, 전갈
insect; worm, snail, slug; wurm, regenwurm, schnecke; ver, escargot, limace; 지렁이, 달팽이
"""


@cache
def animals(language: str) -> dict[str, frozenset[str]]:
    """The subcategories of each animal, by its name in lower case; empty for a language that has no list."""
    if language not in _LANGUAGES:
        return {}
    rows = (line.split("; ") for line in _TABLE.strip().splitlines())
    return {name: frozenset(row[0].split()) for row in rows for name in row[1 + _LANGUAGES.index(language)].split(", ")}
