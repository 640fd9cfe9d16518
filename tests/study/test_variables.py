import pandas as pd
import pytest
from samples import causes, chat

from loquela import LoquelaError

AGELESS = {"P1.cha": chat("CHI: hi .", age="")}


@pytest.mark.parametrize(
    "files",
    [
        {"participants.csv": "participant,age\nP1,6;3"},
        {"participants.csv": "participant;Age\nP1;6,25"},
        {"participants.csv": "participant,Age (months)\nP1,75"},
        {"participants.csv": "participant,age\nP1,9", "recordings.csv": "file,age\nP1.cha,6;3"},
        {"participants.csv": "participant,DOB\nP1,25.03.2018", "recordings.csv": "file,date\nP1.cha,2024-06-25"},
        {"participants.csv": "participant,age,date\nP1,3/25/2018,6/25/2024"},
        {"participants.csv": "participant,age,date\nP1,,2024-06-25\nP1,2018-03-25,"},
        {
            "participants.csv": "participant,birth date\nP1,2018-03-25",
            "P1.cha": chat("CHI: hi .", age="", headers=["@Date:\t25-JUN-2024"]),
        },
        {"P1.cha": chat("CHI: hi .", age="6;03."), "participants.csv": "participant,age\nP1,NA"},
    ],
)
def test_six_years_three_months(measure, files):
    assert measure(AGELESS | files).age_months == 75


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("participant,age\nP1,six", "cannot be read as an age"),
        ("participant,age\nP1,75", "an adult's"),
        ("participant,dob,date\nP1,03/04/2018,05/06/2024", "day/month"),
        ("participant,dob\nP1,2018-03-25", "no date of recording"),
        ("participant,age\nP1,-9999", "code for a missing value"),
    ],
)
def test_a_doubtful_age_is_missing_with_its_line(analyze, table, cause):
    analysis = analyze(AGELESS | {"participants.csv": table})
    assert pd.isna(analysis.by_participant.age_months[0])
    assert set(analysis.problems[analysis.problems.cause.str.contains(cause)].line) == {2}


def test_groups_and_sexes_are_spelt_one_way(analyze):
    files = {f"{id}.cha": chat("CHI: hi .").replace(".||||", ".|male|asd||") for id in "abcd"}
    table = analyze(
        files | {"participants.csv": "participant,group,sex\na,ASD,m\nb,Asd,M\nc,ASD,m\nd,,"}
    ).by_participant
    assert (set(table.group), set(table.sex)) == ({"ASD"}, {"m"})


def test_no_output_holds_names_or_birth_dates(analyze):
    table = "participant,First Name,surname,date of birth,birth_weight,date\nP1,Zebedee,Quux,2018-03-25,3.1,2024-01-01"
    transcript = chat("CHI: hi Xerxes@z:masked .", participants="CHI Yorick Target_Child")
    analysis = analyze({"participants.csv": table, "P1.cha": transcript, "other.slt": "$ Wilhelmina\nW hi."})
    written = "".join(path.read_text("utf-8") for path in analysis.folder.rglob("*") if path.is_file())
    assert [
        secret for secret in ("Zebedee", "Quux", "2018-03", "Yorick", "Xerxes", "Wilhelmina") if secret in written
    ] == []
    assert analysis.by_utterance.birth_weight[0] == 3.1


def test_a_column_with_a_measures_name_does_not_replace_it(measure):
    row = measure(AGELESS | {"participants.csv": "participant,mlu_words,site\nP1,9,007"})
    assert (row.mlu_words, row.mlu_words_given, row.site) == (1, 9, "007")


def test_one_participant_in_two_groups_stops_the_run(analyze):
    with pytest.raises(LoquelaError, match=r"participants.csv, line 3: .*also on line 2"):
        analyze(AGELESS | {"participants.csv": "participant,group\nP1,ASD\nP1,TD"})


def test_the_tables_language_decides_what_a_filler_is(analyze):
    files = {
        "a.txt": "Kind: um acht",
        "b.txt": "Kind: um acht",
        "recordings.csv": "file,language\na.txt,Deutsch\nb.txt,en",
    }
    analysis = analyze(files)
    assert analysis.by_recording[["language", "filled_pauses"]].to_numpy().tolist() == [["de", 0], ["en", 1]]
    assert "failed" not in causes(analysis)


def test_a_tables_age_far_from_the_transcripts_is_pointed_out(analyze):
    analysis = analyze({"P1.cha": chat("CHI: hi .", age="6;03."), "participants.csv": "participant,age\nP1,4"})
    assert (analysis.by_recording.age_months[0], "over a year" in causes(analysis)) == (48, True)
