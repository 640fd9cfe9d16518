"""Korean word lists. Lemmas are Kiwi's stems, with -다 on verbs and adjectives."""

from loquela.language.base import Lexicon, words

LEXICON = Lexicon(
    mental=words(
        "생각 생각하다 생각나다 알다 모르다 믿다 기억 기억하다 기억나다 잊다 잊어버리다 까먹다 이해하다 깨닫다 "
        "궁금하다 결심하다"
        " 결정하다 상상하다 배우다 의심하다 꿈꾸다 계획하다 싶다 원하다 바라다"
    ),
    emotion=words(
        "기쁘다 행복하다 즐겁다 신나다 슬프다 속상하다 화 화나다 화내다 짜증 짜증나다 무섭다 무서워하다 두렵다 겁 "
        "겁나다 걱정"
        " 걱정하다 불안하다 놀라다 부끄럽다 창피하다 자랑스럽다 부럽다 외롭다 심심하다 실망하다 사랑 사랑하다 "
        "좋아하다 싫다"
        " 싫어하다 밉다 울다 웃다 미안하다 기분"
    ),
    deictic=words(
        "이/DET 그/DET 저/DET 요/DET 이거 그거 저거 요거 이것 그것 저것 여기 거기 저기 요기 이렇다 저렇다 지금"
    ),
    vague=words("거/NOUN 것/NOUN 거시기 뭔가 누군가 아무거나"),
    first_person=words("나/PRON 내/PRON 저/PRON 제/PRON 우리/PRON 저희"),
    second_person=words("너 네/PRON 니/PRON 너희 당신"),
    routine=words("응 네 예 어 음 아 오 와 우와 아니 아니야 아니요 그래 맞아 안녕 안녕하세요 고마워 감사합니다 자"),
    small=words("이 그 저 이거 그거 이건 여기 뭐 또 안 좀 거 거야"),
    formulas=words("몰라 몰라요"),
    alternative=words("아니면"),
    joining=words("그리고"),
)
