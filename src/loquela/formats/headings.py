"""What the headings of a study's tables mean, and which columns identify a person."""

import re

_SYNONYMS = {
    "participant": "participants participant_id participantid id subject subject_id subjectid child child_id patient"
    " patient_id teilnehmer proband sujet 참가자 참여자 대상자",
    "file": "files filename file_name path recording audio media datei fichier 파일",
    "group": "gruppe groupe 집단 그룹",
    "sex": "gender geschlecht sexe 성별",
    "language": "sprache langue 언어",
    "age": "age_years age_in_years age_yrs age_y age_y_m age_years_months alter alter_jahre âge âge_ans 나이 연령",
    "age_months": "age_in_months age_mo age_mos age_m agemonths alter_monate alter_in_monaten âge_mois"
    " âge_en_mois 월령",
    "birth_date": "birthdate date_of_birth dob birthday birth born geburtsdatum geburtstag date_de_naissance 생년월일"
    " d_o_b geb_datum gebdatum date_naissance",
    "date": "recording_date date_of_recording test_date session_date visit_date doe datum"
    " aufnahmedatum 날짜 녹음일 검사일",
    "text": "prompt",
    "transcript": "",
    "speaker": "",
    "visit": "",
    "offset_s": "",
    "activity": "",
}
_NAMES = {synonym: name for name, synonyms in _SYNONYMS.items() for synonym in (name, *synonyms.split())}
_HINT = re.compile(r"(?:_(?:dd?|mm?|yy|yyyy|tt|jj|jjjj|aaaa)){3}$|_(?:yyyymmdd|m_f|f_m|m_w|w_m|m_w_d)$")
"""How to fill the column in, as in `Date (dd/mm/yyyy)` or `Sex (M/F)`."""

_PERSON = (
    "child|kid|patient|participant|subject|client|student|parent|mother|father|mom|mum|dad|guardian|caregiver|carer"
    "|kind|kindes|eltern|mutter|vater|proband|enfant|mère|père|아동|환자|대상자|보호자|엄마|아빠|부모"
)
_NAME = (
    r"(?:(?:first|last|full|given|family|sur|middle|nick|fore|maiden|preferred|legal|vor|nach|familien|ruf)_?)?names?"
    r"|(?:pré|pre)?nom(?:_de_famille|_complet)?|initials|initialen|initiales|이름|성명|성함"
)
_CONTACT = (
    r"e_?mail(?:_?add?resse?)?|(?:tele|mobile_|cell_|home_)?phone(?:_(?:number|no))?|tel|telefon(?:nummer)?|téléphone"
    r"|(?:home_|street_|postal_)?address|adresse|anschrift|전화번호|연락처|주소|이메일"
)
_WHOSE = rf"(?:{_PERSON})(?:_?s|n)?(?:_?\d)?"
_PRIVATE = re.compile(
    rf"(?:{_WHOSE}_?)?(?:{_NAME}|{_CONTACT})(?:_(?:and_|und_|et_)?(?:{_NAME}))?"
    rf"(?:_of_\w+|(?:_(?:de|des|der|du|l|la))*_{_WHOSE}|_?\d)?|(?:{_PERSON})명"
    r"|(?:\w+_)?(?:dob|d_o_b|birth_?da(?:te|y)|date_of_birth|geburts(?:datum|tag)|date_de_naissance|생년월일)(?:_\w+)?"
    r"|mrn|nhs_(?:number|no)|ssn|주민등록번호"
)


def _key(heading: str) -> str:
    return _HINT.sub("", re.sub(r"[\W_]+", "_", heading.casefold()).strip("_"))


def column_name(heading: str) -> str:
    """Our name for a heading that we know in any spelling; any other stays as it is."""
    return _NAMES.get(_key(heading), " ".join(heading.split()))


def is_private(column: str) -> bool:
    """Whether a column holds names, birth dates or contact details, which no result may carry."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column[:200])
    return any(_PRIVATE.fullmatch(_key(text)) for text in (column_name(column[:200]), words))
