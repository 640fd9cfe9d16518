import io
import zipfile

import openpyxl
import pytest

from loquela import LoquelaError
from loquela.formats import workbooks
from loquela.formats.frames import read_frame
from loquela.formats.registry import read_file
from loquela.formats.tables import read_table

CHAT = "@Begin\n*CHI:\t"
WRAPPED = ("a " * 400 + "\n ") * 1300
TRANSCRIPTS = {
    "line.txt": ("<" + "a " * 500_001, "line 1: The line has over"),
    "lines.srt": ("a" + "\n" * 5_000_001, "over 5,000,000 lines"),
    "wrapped.cha": (CHAT + WRAPPED, "line 2: A passage"),
    "wrapped.slt": ("$ Child\nC " + WRAPPED, "line 2: A passage"),
    "interval.TextGrid": (f'"ooTextFile" "TextGrid" 0 1 1 "IntervalTier" "a" 0 1 1 0 1 "{WRAPPED}"', "A passage"),
    "count.TextGrid": ('"ooTextFile" "TextGrid" 0 1 1e99 ' + "[ " * 100_000, "cut off"),
    "words.cha": (CHAT + "a " * 3001, "over 3,000 words"),
    "speakers.cha": ("".join(f"*S{n}:\ta .\n" for n in range(1002)), "over 1,000 speakers"),
    "tiers.cha": (CHAT + "a .\n" + "%com:\tx\n" * 1001, "over 1,000 tiers"),
    "entities.eaf": ('<!DOCTYPE a [<!ENTITY a "aa">]><a>&a;</a>', "entities"),
    "tags.eaf": ("<" * 5_000_001, "XML tags"),
    "rich.txt": ("{\\rtf1 Child: hi.}", "rich text"),
}


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_transcript_past_a_limit_is_refused(study, name):
    text, message = TRANSCRIPTS[name]
    with pytest.raises(LoquelaError, match=message):
        read_file(study({name: text}) / name)


def test_deep_brackets_and_endless_faults_are_read_past(study):
    read = read_file(study({"a.cha": CHAT + "<" * 9999 + "a" + ">" * 9999 + " .\n" + "x\n" * 5000}) / "a.cha")
    assert (read.utterances[0].words, len(read.problems)) == (["a"], 1001)
    assert "4,002 more problems" in read.problems[-1].cause


def workbook(**far):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["participant", "age"])
    book.active.append(["a", 5])
    for name, value in far.items():
        setattr(book.active.cell(1_000_000, 90), name, value)
    book.save(out)
    return out.getvalue()


READERS = [read_frame, lambda path: read_table(path, key="participant", name_column=str)]
TABLES = {
    "wide.csv": ("participant," + ",".join(f"c{n}" for n in range(5001)) + "\na,1\n", "over 5,000 columns"),
    "padded.csv": ("participant," + ",".join(f"c{n}" for n in range(4000)) + "\na" * 13_000, "cells"),
    "quote.csv": ('participant,b\na,1\nb,"x\n' + "c,1\n" * 40_000, "line 3: A quotation mark"),
    "stray.xlsx": (workbook(value="x"), "far below or beside"),
}


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize("name", TABLES)
def test_a_table_past_a_limit_is_refused(study, name, read):
    data, message = TABLES[name]
    with pytest.raises(LoquelaError, match=message):
        read(study({name: data}) / name)


def test_cells_that_are_only_formatted_do_not_count(study):
    assert len(read_frame(study({"a.xlsx": workbook(number_format="0.0")}) / "a.xlsx").data) == 1


def test_a_workbook_is_not_unpacked_past_the_limit(study, monkeypatch):
    path = study({"a.xlsx": workbook()}) / "a.xlsx"
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", b" " * 2**21)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(LoquelaError, match="unpacks to over 1 MB"):
        read_frame(path)
