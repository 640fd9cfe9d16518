import datetime
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loquela import LoquelaError
from loquela.formats.dates import Calendar
from loquela.formats.headings import column_name, is_private
from loquela.formats.tables import read_table
from loquela.formats.tidy import read_csv, write_csv

CLEAN = [{"participant": "007", "age": "6;3", "iq": "101.5"}, {"participant": "7", "age": "", "iq": "1200"}]


def table(tmp_path, data, name="t.csv"):
    (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_table(tmp_path / name, key="participant", name_column=column_name)


def cells(read):
    return [row.cells for row in read.rows]


@pytest.mark.parametrize(
    "text",
    [
        "participant,age,iq\n007,6;3,101.5\n7,,1200\n",
        'sep=;\r\nParticipant;Alter;iq\r\n007;"6;3";101,5\r\n7;k.A.;1.200\r\n',
        'Our study, wave 1\n\n ID , AGE ,iq,\n,,,\n007, 6;3 ,"101.5",\n\n7,NA,"1,200",\n',
        "participant\tage\tiq\n007\t6;3\t101,5\n7\t#N/A\t1 200",
    ],
)
def test_as_people_save_it(tmp_path, text):
    read = table(tmp_path, text)
    assert (cells(read), read.problems) == (CLEAN, [])


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "participant;Größe\r\nP1;Störung\r\nP2;männlich\r\n"),
        ("cp1252", "participant;site\r\nP1;Zürich\r\n"),
        ("cp949", "participant,진단\r\nP1,자폐\r\nP2,일반\r\n"),
        ("cp949", "participant,x\r\nP1,남\r\nP2,여\r\n"),
        ("utf-16", "participant\t진단\r\nP1\tété\r\n"),
    ],
)
def test_encodings_of_german_and_korean_excel(tmp_path, encoding, text):
    assert cells(table(tmp_path, text.encode(encoding))) == cells(table(tmp_path, text))


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("data")
    for row in (["Our study"], [], ["Participant", "age", "iq", "date"], ["007", datetime.time(6, 3), 101.5]):
        sheet.append(row)
    sheet.append([7, None, 1200, datetime.datetime(2024, 3, 25)])
    book.save(tmp_path / "t.xlsx")
    read = table(tmp_path, (tmp_path / "t.xlsx").read_bytes(), "t.xlsx")
    assert [list(row.values()) for row in cells(read)] == [
        ["007", "6:03", "101.5", ""],
        ["7", "", "1200", "2024-03-25"],
    ]
    assert [row.line for row in read.rows] == [4, 5]


def test_a_group_merged_down_several_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (["participant", "group"], ["a", "ASD"], ["b", None], ["c", None]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "t.xlsx")
    assert [row["group"] for row in cells(table(tmp_path, (tmp_path / "t.xlsx").read_bytes(), "t.xlsx"))] == [
        "ASD",
        "ASD",
        "",
    ]


def test_of_sheets_with_the_same_headings_none_is_taken_for_the_whole(tmp_path):
    book = openpyxl.Workbook()
    for sheet, id in ((book.active, "old"), (book.create_sheet("TD"), "new")):
        sheet.append(["participant", "age"])
        sheet.append([id, 5])
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(LoquelaError, match="Sheet and TD have the same headings"):
        table(tmp_path, (tmp_path / "t.xlsx").read_bytes(), "t.xlsx")
    book["Sheet"].sheet_state, book.active = "hidden", 1
    book.save(tmp_path / "t.xlsx")
    assert cells(table(tmp_path, (tmp_path / "t.xlsx").read_bytes(), "t.xlsx")) == [{"participant": "new", "age": "5"}]


def test_an_opendocument_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ("participant", "007"))
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert cells(table(tmp_path, (tmp_path / "t.ods").read_bytes(), "t.ods")) == [{"participant": "007"}]


def test_a_sentinel_is_missing_and_pointed_out(tmp_path):
    read = table(tmp_path, "participant,iq,ms\nNA,-9999,999\nb,NA,850\nc,90,1020\n")
    assert [list(row.values()) for row in cells(read)] == [["NA", "", "999"], ["b", "", "850"], ["c", "90", "1020"]]
    assert [(problem.line, "-9999" in problem.cause) for problem in read.problems] == [(2, True)]


def test_a_number_that_could_be_two_is_not_guessed(tmp_path):
    read = table(tmp_path, "participant;score\na;1.250\n")
    assert (cells(read)[0]["score"], "1.250 could be" in read.problems[0].cause) == ("", True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "is empty"),
        ("who,age\na,6\n", "no column 'participant'"),
        ("participant;age;iq\na;6;3;100\n", "line 2: The row has more cells"),
        ("participant,iq,iq\na,1,2\n", "Two columns"),
        ('participant,note\na,"open\nb,x\nc,y\n', "line 2: A quotation mark is never closed"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, message):
    with pytest.raises(LoquelaError, match=message):
        table(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "2018-03-04",
        "4.3.2018",
        "04.03.18",
        "04-MAR-2018",
        "March 4, 2018",
        "4. März 2018",
        "2018년 3월 4일",
        "43163",
        "20180304",
    ],
)
def test_dates(text):
    assert Calendar([text]).read(text) == datetime.date(2018, 3, 4)


def test_day_and_month_are_told_apart_by_the_other_dates_or_not_at_all():
    assert Calendar(["25/12/2018"]).read("04/03/2018") == datetime.date(2018, 3, 4)
    assert Calendar(["12/25/2018"]).read("04/03/2018") == datetime.date(2018, 4, 3)
    assert Calendar(["01/02/2018"]).read("04/03/2018") is None


def test_our_tables_hold_no_formulas():
    assert write_csv(["=a", "b"], [["=1+1", -3.5], ["@x", "-3"]]) == "\ufeff'=a,b\n'=1+1,-3.5\n'@x,-3\n".encode()


@given(st.text('=+-@,;"\n 07aNA한', min_size=1))
def test_text_comes_back_as_it_was(text):
    assert read_csv(write_csv(["id", "n"], [[text, 1]]), text_columns=["id"])["id"].tolist() == [text]


def test_columns_that_identify_a_person():
    private = "Child's name|ChildFirstName|Name (child)|Name des Kindes|Nom de l'enfant|아동 이름|아동명|Name, Vorname"
    private += "|Date of Birth (dd/mm/yyyy)|D.O.B.|Geb.-Datum|Child date of birth|Parent email|Mother's phone|Telefon"
    assert [heading for heading in private.split("|") if not is_private(heading)] == []
    public = "task name|Naming|picture_name|phones correct|birth weight|birth_order|site|child|parent education|진단명"
    assert [heading for heading in public.split("|") if is_private(heading)] == []


def test_a_hint_on_how_to_fill_a_column_in_is_not_part_of_its_name():
    headings = ("DOB (DD/MM/YYYY)", "Datum TT.MM.JJJJ", "Sex (M/F)", "Age (m)", "Age (y;m)")
    assert [*map(column_name, headings)] == ["birth_date", "date", "sex", "age_months", "age"]
