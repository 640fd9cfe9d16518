"""Ready-made labels and scales."""

from loquela.study.database import LabelType, Scale, Scheme

# fmt: off
PRESETS = {
    "Social communication and recording quality (Lee et al.)": Scheme((
        LabelType("echolalia", "Immediate echolalia", "utterance", "Repeats what the partner has just said."),
        LabelType("off_topic", "Off topic or delayed echolalia", "utterance",
                  "Unrelated to the conversation, or quoted from another time."),
        LabelType("exclamation", "Exclamation", "utterance", "A call or cry of feeling."),
        LabelType("long_pause", "Long pause", "utterance", "A long silence before or within it."),
        LabelType("mispronounced", "Speech sound error", "word", "Said with a wrong, added or missing sound."),
        LabelType("overlap", "Overlap", "utterance", "Someone else speaks at the same time."),
        LabelType("noise", "Noise", "utterance", "Other sound covers the voice."),
        LabelType("low_volume", "Low volume", "utterance", "Too quiet to measure."),
        LabelType("nonspeech_sound", "Cough or laughter", "utterance", "Holds a sound that is not speech."),
    )),
    "Grammar errors": Scheme((
        LabelType("tense_error", "Tense or verb form", "word", "Yesterday he “walk”; she “goed”."),
        LabelType("agreement_error", "Agreement", "span", "Subject and verb, or article and noun, do not fit."),
        LabelType("case_error", "Case or particle", "word", "“Her” is running; mit “die” Katze."),
        LabelType("gender_error", "Gender", "word", "“Die” Hund; “le” maison."),
        LabelType("plural_error", "Plural", "word", "Two “foots”; three “dog”."),
        LabelType("word_order_error", "Word order", "span", "The right words in the wrong order."),
        LabelType("omission_error", "Word left out", "word", "Put it on the word after the gap."),
        LabelType("addition_error", "Extra word", "word", "A word that does not belong."),
        LabelType("word_choice_error", "Word choice", "word", "A wrong preposition, pronoun or content word."),
    )),
    "Social communication severity (Lee et al.)": Scheme(scales=(
        Scale("social_communication_severity", "Social communication severity", (
            "Needs support: finds it hard to start an exchange, and may answer oddly.",
            "Needs substantial support: clear delays in speech and gesture; seldom starts an exchange.",
            "Needs very substantial support: hardly starts or answers an exchange, and may say very little.",
        )),
    )),
    "Pronunciation proficiency (Lee et al.)": Scheme(scales=(
        Scale("pronunciation_proficiency", "Pronunciation proficiency", (
            "Intonation varies as usual.",
            "Pitch and tone vary little; at times flat, overdone or odd.",
            "Clearly flat or mechanical, with odd pitch or stress, or unusual cries.",
        ), rule="mean"),
    )),
}
# fmt: on
