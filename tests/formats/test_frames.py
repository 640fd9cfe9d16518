import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loquela import LoquelaError, UsageError
from loquela.formats.frames import read_frame, write_frame

CLEAN = {"id": ["007", "7", "x"], "age": [6.25, None, 5.5], "iq": [101.5, 1200.0, None]}


def frame(tmp_path, data, **options):
    (tmp_path / "t.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_frame(tmp_path / "t.csv", **options)


def values(read):
    return {name.lower(): [None if pd.isna(cell) else cell for cell in cells] for name, cells in read.data.items()}


@pytest.mark.parametrize(
    "text",
    [
        "id,age,iq\n007,6;3,101.5\n7,,1200\nx,5.5,NA",
        'sep=;\r\nID;age;iq\r\n007;"6;3";101,5\r\n7;k.A.;1.200\r\nx;5,5;\r\n',
        'Our study, wave 1\n\n ID , AGE ,iq,\n,,,\n007, 6;3 ,"101.5",\n\n7,NA,"1,200",\nx,66 months\n\n',
        "id\tage\tiq\n007\t6;3\t101,5\n7\t#N/A\t1 200\nid\tage\tiq\nx\t5;6\t-\n",
        "id,age,iq\n007,6;3,101.5,,\n7,,1200\nx,5.5,NA",
    ],
)
def test_as_people_save_it(tmp_path, text):
    read = frame(tmp_path, text)
    assert (values(read), read.problems()) == (CLEAN, [])


def test_a_dataframe_and_a_workbook_read_as_a_file_does(tmp_path):
    source = pd.DataFrame({"id": ["007", 7, "x"], "age": ["6;3", None, 5.5], "iq": [101.5, 1200, -9999]})
    assert values(read_frame(source)) == values(read_frame(source.set_index("id"))) == CLEAN
    book = openpyxl.Workbook()
    book.active.append(["Read me first", "please", "all", "of it"])
    sheet = book.create_sheet("data")
    for row in (["Our study"], [], list(source), *source.astype(object).where(source.notna(), None).values.tolist()):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    read = read_frame(tmp_path / "t.xlsx", wanted=["IQ"])
    assert (values(read), [problem.line for problem in read.problems()]) == (CLEAN, [6])


@pytest.mark.parametrize(("encoding", "words"), [("cp1252", ["Größe", "Störung"]), ("cp949", ["진단", "자폐"])])
def test_german_and_korean_excel(tmp_path, encoding, words):
    read = frame(tmp_path, f"id;{words[0]};x\r\nP1;{words[1]};1,5\r\nP2;{words[1]};2\r\n".encode(encoding))
    assert (read.data[words[0]].tolist(), read.data["x"].tolist()) == ([words[1]] * 2, [1.5, 2])


def test_sentinels_and_stray_text_are_named_with_their_lines(tmp_path):
    read = frame(tmp_path, 'note,iq,f0,ms\n"two\nlines",90,1.5,999\nb,-9999,-9999,850\nc,<50,inf,1020\nd,80,2.5,900\n')
    assert [values(read)[name] for name in ("iq", "f0")] == [[90, None, None, 80], [1.5, None, None, 2.5]]
    assert sorted(problem.line for problem in read.problems(["iq", "f0"])) == [4, 4, 5, 5]
    assert read.problems(["ms"]) == []


def test_labels_and_categories(tmp_path):
    read = frame(tmp_path, "code,dx,group,sex\n1.10,1,ASD,f\n1.1,2,asd ,Female\n999,-9999,ASD,f\n", text=["Code"])
    assert read.labels("code").tolist() == ["1.10", "1.1", "999"]
    assert read.labels("dx").tolist() == ["1", "2", None]
    assert (set(read.categories("group")), set(read.categories("sex"))) == ({"ASD"}, {"f"})


def test_a_misspelt_column_gets_the_nearest_names(tmp_path):
    read = frame(tmp_path, "age_months,VIQ,group\n1,2,a\n")
    assert (read.column("viq"), read.column("Age months")) == ("VIQ", "age_months")
    for wrong, right in (("gruop", "group"), ("age", "age_months")):
        with pytest.raises(UsageError, match=f"Did you mean {right}"):
            read.column(wrong)
    with pytest.raises(LoquelaError, match="line 2: The column group holds text"):
        read.numbers("group")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("id;age;iq\na;6;3;100\n", "line 2: The row has more cells"),
        ("id;age;iq\n" + "a;6;100\n" * 300 + "a;6;3;100\n", "line 302: The row has more cells"),
        ("id,iq,iq\na,1,2\n", "Two columns"),
        ('id,note\na,"open\nb,x\nc,y\n', "line 2: A quotation mark is never closed"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, message):
    with pytest.raises(LoquelaError, match=message):
        frame(tmp_path, text)


def test_the_target_speakers_rows(tmp_path):
    assert frame(tmp_path, "is_target,x\nTrue,1\nFalse,2\nTRUE,3\n").target_rows().data["x"].tolist() == [1, 3]


@settings(max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.text('=+-@,;"07a한', min_size=1), st.floats(-90, 90)), min_size=1, max_size=8))
def test_what_we_write_comes_back(tmp_path_factory, rows):
    written = pd.DataFrame(rows, columns=["id", "x"])
    read = frame(tmp_path_factory.mktemp("t"), write_frame(written), wanted=["id", "x"])
    assert read.data["id"].tolist() == written["id"].tolist()
    np.testing.assert_allclose(read.data["x"], written["x"], rtol=1e-11, atol=1e-14)
