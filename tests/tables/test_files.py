import io
import random
import zipfile

import msgspec
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from tests.tables.samples import RESULTS, SHOTS, events, saved, understat
from xgstream.errors import InputError, LimitError
from xgstream.events import Event

FORMS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", ", "),
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title": lambda text: 'Our season, "so far"\n\n' + text,
    "empty rows": lambda text: text.replace("\n", "\n,,,\n  \n"),
    "totals": lambda text: text + "Total,,,3,5\n",
    "repeated header": lambda text: text + text.partition("\n")[0],
    "header in capitals": lambda text: text[:40].upper() + text[40:],
    "excel": lambda text: saved(text, "excel"),
    "parquet": lambda text: saved(text, "parquet"),
    "polars": lambda text: pl.read_csv(text.encode(), try_parse_dates=True),
    "pandas": lambda text: pd.read_csv(io.StringIO(text), parse_dates=[0]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("table", [SHOTS, RESULTS], ids=["shots", "results"])
def test_the_way_a_table_is_saved_changes_nothing(table, form):
    assert events(FORMS[form](table)) == events(table)


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in cells.items():
                sheet.write_row(place, row)
    return file.getvalue()


def test_a_workbooks_table_is_found_or_asked_for():
    table = {"B3": ["home", "away", "hg", "ag"], "B4": ["NOR", "EAS", 2, 1]}
    assert events(workbook(Notes={"A1": ["Our season"]}, Data=table))[0].title == "NOR v EAS"
    two = workbook(Good=table, Bad=table | {"B5": ["EAS", "NOR", "two", 1]})
    with pytest.raises(InputError, match="--sheet"):
        events(two)
    with pytest.raises(InputError, match="sheet 'Bad', row 5, column 'hg'"):
        events(two, sheet="Bad")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RESULTS.replace("55.5", "55,5").encode(), "row 2: has more cells"),
        (RESULTS.replace("Westmoor", "Westmöor").encode("latin-1"), "row 4.*not UTF-8"),
        (RESULTS.encode("utf-16"), "not UTF-8"),
        (RESULTS.replace("Home Shots", "Home Goals").encode(), "more than one column"),
        (RESULTS.partition("\n")[0].encode(), "no rows"),
        (b"", "is empty"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        events(content)


def zip_bomb():
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/workbook.xml", "w") as part,
    ):
        for _ in range(257):
            part.write(bytes(2**20))
    return file.getvalue()


def parquet_bomb():
    file = io.BytesIO()
    pl.select(home=pl.repeat(0, 6_000_000, dtype=pl.Int8)).write_parquet(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        zip_bomb,
        parquet_bomb,
        lambda: workbook(Data={"A1": ["home", "away"], "XFD1048576": [1]}),
        lambda: b"home,away" + b"\n" * 6_000_000,
        lambda: b"home,away" + b",a" * 3000,
        lambda: b"home,away" + b",a" * 1000 + b"\n" * 200_000,
    ],
)
def test_tables_past_a_limit_are_refused(make):
    with pytest.raises(LimitError, match="limit"):
        events(make())


JUNK = [
    b"",
    b",",
    b"\n",
    b'"',
    b"\0",
    b"\xff",
    b"-",
    b"NaN",
    b"inf",
    b"1e999",
    b"99999999999",
    b"+",
    b"0",
    b"(",
    b"x" * 300,
]
SAMPLES = {
    "shots": SHOTS.encode(),
    "results": RESULTS.encode(),
    "understat": understat({}, {"h_a": "a"}, {"result": "OwnGoal", "X": 0.1}).encode(),
    "log": b"event,half,team,min,x,y\nshot,1,NOR,5,104,36\ngoal,2,EAS,50,94,34\nred,2,EAS,60,,\n"
    b"shot,2,NOR,70,85,28\nshot,2,NOR,75,90,25\nshot,2,EAS,80,88,33\n",
    "odds": b"Div,Date,Time,Home,Away,Score,PSH,PSD,PSA\nD1,13/02/26,15:00,NOR,EAS,2-1,2,3.4,4\n",
    "teams": b"date,venue,team,opponent,gf,ga,accuratePass,totalPass\n2026-08-15,Home,NOR,EAS,2,1,80,100\n",
    "spadl": b"game_id,period_id,time_seconds,team_id,start_x,start_y,type_id,result_id,bodypart_id\n"
    b"7,1,60,1,90,30,11,1,0\n7,2,90,2,11,34,12,0,0\n",
    "events": b"type,match,home,away,minute,team,x,y,goal\n"
    b"match,m,NOR,EAS,,,,,\nshot,m,,,5,home,94,34,true\n",
    "excel": saved(RESULTS, "excel"),
    "parquet": saved(SHOTS, "parquet"),
}


def damaged(content, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(content) + 1)
        content = content[:at] + chance.choice(JUNK) + content[at + chance.choice([0, 1, 1, 2, 5, 40]) :]
    return content


@pytest.mark.parametrize("sample", SAMPLES)
def test_damage_gives_valid_events_or_a_message_that_names_the_file(sample):
    chance = random.Random(sample)
    assert events(SAMPLES[sample])
    for _ in range(120):
        try:
            read = events(damaged(SAMPLES[sample], chance))
        except InputError as error:
            assert str(error).startswith("sheet.csv")
        else:  # a NaN would come back as null
            assert msgspec.json.decode(msgspec.json.encode(read), type=list[Event]) == read
