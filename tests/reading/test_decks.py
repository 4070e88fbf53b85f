import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from helpers import deck_of, dosrollos

from dosrollos_sim import Card, Deck, InputError, Position, load, read_deck, read_position, simulate
from dosrollos_sim.game.cards import SYMBOLS
from dosrollos_sim.report.decks import write_deck

CLEAN = "number,points,symbols,count\n2,20,ojos,1\n7,5,,3\n12,20,explosiva+bolt,2\n"
DECK = deck_of("2:20 ojos", *["7:5"] * 3, *["12:20 explosiva bolt"] * 2)


def read(content, name="deck.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_deck(name)


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
        ("Mi caja, año 2026\n" + CLEAN).encode("cp1252"),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,,,\n", ",\n")),
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", " , ")),
        "sep=;\nMy deck, v2;;\n\n" + CLEAN.replace(",", ";").replace(";5;", ";5,0;"),
        CLEAN.upper().replace(",5,", ",5.0,"),
        CLEAN.replace("points", "Pts.").replace("count", " QTY\u00a0"),
        *(
            CLEAN.replace("explosiva+bolt", joined)
            for joined in ('"bolt, explosiva"', "bolt/explosiva", "La Carta Explosiva bolt")
        ),
        CLEAN.replace("ojos", "Ojos de Serpiente").replace(",,", ",none,"),
        CLEAN.replace(",,", ",-,") + "9,9,,0\n",
        "notes,copies,symbols,points,number\nx,2,bolt explosiva,20,12\n,3,,5,7\ny,1,ojos,20,2",
        "number,points,count,bolt,Ojos de Serpiente,explosiva\n2,20,1,no,yes,\n7,5,3,0,FALSE,n\n12,20,2,x,,Sí",
        "#,number,points,symbols\n1,2,20,ojos\n2,7,5\n3,7,5,\n4,7,5,\n5,12,20,bolt+explosiva\n6,12,20,bolt+explosiva",
    ],
)
def test_files_as_people_save_them(content):
    assert read(content) == DECK


def test_workbooks_and_dataframes():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("cards")
    for row in [
        ["My box"],
        [],
        ["Number", "Points", "Symbols", "Count"],
        [2, 20.0, "ojos", 1],
        [7, "5", None, 3],
        [12, 20, "explosiva bolt", 2],
    ]:
        sheet.append(row)
    book.save("deck.xlsx")
    read(CLEAN)
    frame = pd.read_csv("deck.csv")
    assert (
        read_deck("deck.xlsx")
        == read_deck(frame)
        == read_deck(frame.set_index("number"))
        == read_deck(DECK.to_frame())
        == DECK
    )
    sheet["C5"] = '="bolt"'
    book.save("deck.xlsx")
    with pytest.raises(InputError, match="sheet 'cards', row 5, column 'Symbols'"):
        read_deck("deck.xlsx")


@pytest.mark.parametrize(
    ("row", "column", "words"),
    [
        ("7,5,blot,1", "'symbols'", "did you mean 'bolt'"),
        ("13,5,,1", "'number'", "2 to 12"),
        ("3,5,ojos,1", "'symbols'", "must be a 2"),
        ("11,5,explosiva,1", "'symbols'", "must be a 12"),
        ("7,,,1", "'points'", "empty"),
        ("7,2.5,,1", "'points'", "whole number"),
        ("7,-5,,1", "'points'", "whole number"),
        ("7,1.000,,1", "'points'", "one or a thousand"),
        ("7,5,bolt bolt,1", "'symbols'", "twice"),
        ("7,5,,1e9", "'count'", "0 to 250"),
        ("7,5,,249", "'count'", "past 250"),
        ("7,5,,", "'count'", "empty"),
        ("7,5,bolt,hand,1", "5", "no heading"),
        ("Total,690,,60", "'number'", "'Total'"),
    ],
)
def test_a_wrong_cell_is_refused_with_its_place(row, column, words):
    with pytest.raises(InputError, match=f"deck.csv, row 5, column {column}: .*{words}"):
        read(CLEAN + row)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no row of headings"),
        (CLEAN.replace("symbols", "symbls"), "did you mean 'symbol"),
        (CLEAN.replace("count", "pts"), "could both be the points"),
        (CLEAN.replace("symbols", "special"), "holds symbols"),
        (CLEAN.replace("count", "in box"), "could be the count"),
        ("number,points,n\n7,50,2\n8,50,3\n9,50,4\n", "could be the count"),
        (CLEAN + '7,5,"bolt,1\n8,8,,1\n', "quotation mark"),
        ("number,points\n7,5\n", "a deck needs 3 to 250"),
        (b"PK\x03\x04 and no more", "not a readable xlsx"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "not a text, xlsx"),
    ],
)
def test_a_wrong_file_is_refused(content, words):
    with pytest.raises(InputError, match=words):
        read(content)


def test_a_huge_file_and_an_unwinnable_deck_are_refused():
    with open("huge.csv", "wb") as file:
        file.truncate(2**30)
    with pytest.raises(InputError, match="too large"):
        read_deck("huge.csv")
    with pytest.raises(InputError, match="nobody can reach 100"):
        simulate(deck=deck_of("7:50", "7:49", "7:500 stack"))


@pytest.mark.parametrize("name", ["box.csv", "box.tsv", "box.xlsx"])
def test_a_template_reads_back_and_is_still_a_stand_in(name):
    assert dosrollos("deck", "--template", name).returncode == 0
    assert read_deck(name) == read_deck()
    assert read_deck(name).stand_in
    assert dosrollos("deck", "--template", name).returncode == 2


def test_the_deck_command_shows_totals():
    shown = dosrollos("deck").stdout
    assert "60 cards and 690 points, of which 595 can be kept" in shown
    assert "With 7 and 8 players" in shown
    assert all(card.points == card.number for card in read_deck("face-value").cards)


def symbols_in(deck):
    return {name: n for name in SYMBOLS if (n := sum(getattr(card, name) for card in deck.cards))}


@pytest.mark.parametrize(
    "content",
    [
        "name,number,points,icons,qty\n"
        "Ojos de Serpiente,2,20,,1\nLa Mano,7,5,,3\nLa Carta Explosiva (bolt),12,20,bolt,2",
        "number,points,symbol,Symbol2,qty\n2,20,,ojos,1\n7,5,,,3\n12,20,explosiva,bolt,2",
        "number,points,steal,has ojos,Bomb?,qty\n2,20,,✓,,1\n7,5,,,,3\n12,20,✓,,✓,2",
        CLEAN.replace("ojos", "🐍").replace("explosiva+bolt", "💣⚡\ufe0f"),
        CLEAN.replace("explosiva+bolt", "Bomb & Steal") + "TOTAL,75,,6\n",
        CLEAN + "Total:,45,,\n",
        CLEAN + ",,,0\n,0,,0%\n",
        "Type,number,points,symbols,count\nOjos de Serpiente,2,20,,1\nPlain,7,5,,3\nLa Carta Explosiva,12,20,bolt,2",
        "name,number,points,symbols,count,sum\nA,2,20,ojos,1,20\nTotal,7,5,,3,15\nC,12,20,bomb+bolt,2,40\n"
        ",,,,,0\n,,,,,0\nTotal,21,45,,6,75",
        "number,points,symbols,count,effect\n2,20,ojos,1,takes the row\n7,5,,3,\n12,20,explosiva+bolt,2,steal",
    ],
)
def test_symbols_as_designers_write_them(content):
    assert read(content) == DECK


def test_a_cell_merged_over_rows_counts_for_each_but_a_count_does_not():
    book = openpyxl.Workbook()
    for row in [["number", "points", "symbols", "count"], [3, 15, "safe", 2], [9, 9, None, 1], [7, 5, "return", 1]]:
        book.active.append(row)
    book.active.merge_cells("C2:C3")
    book.save("deck.xlsx")
    assert symbols_in(read_deck("deck.xlsx")) == {"hand": 3, "stack": 1}
    book.active.merge_cells("D2:D3")
    book.save("deck.xlsx")
    with pytest.raises(InputError, match="row 3, column 'count': the cell is empty"):
        read_deck("deck.xlsx")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            'number,points,count,notes\n5,9,10,recounted\n6,7,10,"\n7,5,10,"\n8,7,10,',
            "row 3, column 'notes': a quotation mark",
        ),
        ("number,points,zap,count\n4,12,x,5\n9,9,,5", "ticks could mark a symbol"),
        ("number,points,symbols,also\n4,12,bolt,hand\n9,9,,\n9,9,,", "holds symbols"),
        ("number,points,text\n4,12,Steal a card.\n9,9,\n7,5,Sing.", "column 'text': .*seems to mean bolt"),
        ("number,points,art\n4,12,icons/hand.svg\n9,9,icons/c9.svg\n7,5,", "column 'art': .*seems to mean hand"),
        ("type,number,points\nOjos de Serpiente,2,20\nBolt,9,9\nPlain,7,5", "holds symbols"),
        ("number,points,#\n4,12,5\n9,9,3\n7,5,8", "could be the count"),
        ("number,points,in box\n4,12,x5\n9,9,x3\n7,5,x8", "could be the count"),
        ("name,number,points\nBolt,4,12\nA,9,9\nB,7,5", "the name suggests bolt"),
        ("number,worth,count\n7,5,30", "lacks the heading 'points'"),
        (CLEAN + "Total,,,7", "gives '7' for the count, but the rows add up to 6"),
        (CLEAN + "7,5,stuck,1", r"unknown symbol 'stuck'; choose from bolt \(steals a card\)"),
        (
            CLEAN + "13,5,,1\n7,x,blot,1",
            r"(?s)row 5, column 'number'.*\n.*row 6, column 'points'.*\n.*row 6, column 'symbols'",
        ),
    ],
)
def test_what_might_be_misread_is_refused(content, words):
    with pytest.raises(InputError, match=words):
        read(content)


def test_names_are_kept_and_ignored_columns_are_listed():
    deck = read("Card name,number,points,count,Artist\nEl Gallo,3,20,5,Kahlo\n=1+1,7,5,3,")
    assert deck.describe(deck.cards[-1]) == "El Gallo (a 3 worth 20)"
    shown = dosrollos("deck", "deck.csv").stdout
    assert "El Gallo" in shown
    assert "Ignored columns: Artist." in shown
    position = Position(held=[["el gallo"], [7]], row=[3, 3, 3], deck=deck)
    position.save("position.toml")
    assert "El Gallo (a 3 worth 20)" in str(read_position("position.toml"))
    simulate(games=6, deck=deck, rules={"target": 40}, out="run", plots=False)
    assert "[El Gallo (a 3 worth 20)]" in str(load("run").replay(1))


def test_a_workbook_is_read_from_its_visible_sheet_or_the_one_named():
    book, rows = openpyxl.Workbook(), [line.split(",") for line in CLEAN.split()]
    old = book.create_sheet("old")
    for sheet, cards in ((book.active, rows), (old, [*rows, [9, 9, "", 1]])):
        for row in cards:
            sheet.append(row)
    book.active["G2"] = "checked"
    book.save("box.xlsx")
    with pytest.raises(InputError, match=r"sheets 'Sheet' and 'old'; choose one, as in 'box.xlsx#Sheet'"):
        read_deck("box.xlsx")
    assert len(read_deck("box.xlsx#old")) == len(DECK) + 1
    old.sheet_state = "hidden"
    book.save("box.xlsx")
    assert read_deck("box.xlsx") == DECK
    assert read_deck("box.xlsx").ignored_columns == ("column 7",)


def test_a_small_total_is_no_card_and_a_symbol_in_an_ignored_column_is_warned_of(caplog):
    assert len(read("name,number,points,count\nA,3,10,5\nB,4,10,5\nC,5,10,5\nTotal,12,30,15")) == 15
    read("number,points,symbols,text\n2,20,ojos,\n7,5,,Steal a card\n8,5,,")
    assert "'steal a card' seems to mean bolt" in caplog.text


def write_ods(cell_attributes=""):
    def cell(text):
        kind = f'office:value-type="float" office:value="{text}"' if text.isdigit() else 'office:value-type="string"'
        return f"<table:table-cell {kind} {cell_attributes}><text:p>{text}</text:p></table:table-cell>"

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, line.split(',')))}</table:table-row>" for line in CLEAN.split()
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "calcext")
    )
    table = f'<office:spreadsheet><table:table table:name="Cards">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile("box.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{table}</office:body></office:document-content>",
        )
    return "box.ods"


def test_an_opendocument_sheet_is_read_unless_its_merged_cells_would_be_lost():
    assert read_deck(write_ods()) == DECK
    with pytest.raises(InputError, match="merged over several rows"):
        read_deck(write_ods('table:number-rows-spanned="2"'))


def test_a_deck_with_no_symbols_and_an_ignored_column_is_warned_of():
    read("number,points,count,text\n7,9,30,Rob someone")
    for words in (["simulate", "--games", 6, "--no-plots", "--deck"], ["deck"]):
        assert (
            dosrollos(*words, "deck.csv").stderr.count(
                "No card of deck.csv has a symbol. If any are in an ignored column ('text')"
            )
            == 1
        )


@pytest.mark.parametrize("kind", ["csv", "tsv", "xlsx"])
def test_a_written_deck_keeps_its_names_and_holds_no_formula(kind):
    names = [
        "+10 Gold",
        "-5 Tax",
        "=1+1",
        "'+quoted",
        "'tis",
        'a "b", c; d',
        "007",
        "👨\u200d👩\u200d👧",
        "金貨",
        "Total",
    ]
    cards = [Card(7, points) for points in range(len(names))]
    write_deck(
        Deck(tuple(cards), "named", card_names=dict(zip(cards, names, strict=True))), path := Path(f"box.{kind}")
    )
    assert list(read_deck(path).card_names.values()) == names
    cells = (
        pd.read_excel(path, engine="openpyxl")
        if kind == "xlsx"
        else pd.read_csv(path, sep="," if kind == "csv" else "\t")
    )
    assert not cells["name"].str.match("[=+-]").any()


def test_an_error_cell_of_an_opendocument_sheet_is_refused_at_its_place():
    with zipfile.ZipFile(write_ods()) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    error = 'office:value-type="string" office:string-value="" calcext:value-type="error"><text:p>#N/A'
    parts["content.xml"] = parts["content.xml"].replace('office:value-type="string" ><text:p></', f"{error}</", 1)
    with zipfile.ZipFile("box.ods", "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    with pytest.raises(InputError, match=r"row \d+, column 'symbols': '#N/A' is a spreadsheet's error"):
        read_deck("box.ods")


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("shields = True", "small letters"),
        ("target: 50", "not a colon"),
        ('cards = "C:\\Users\\rosa\\deck.csv"', "backslash"),
        ('title = "Mine\u201d', "straight"),
        ("title = Mine", "double quotes"),
        ("head_start = 0, 1, 2", "in brackets"),
    ],
)
def test_a_slip_in_an_edition_is_told_by_its_true_cause(line, hint):
    with pytest.raises(InputError, match=hint):
        read(f"{line}\n[rules]\n", "edition.toml")


def test_a_whole_number_may_be_in_a_spreadsheets_scientific_form():
    Path("deck.csv").write_text("number;points;count\n1.2E+01;1,5E+01;3E+00\n")
    assert [(one.number, one.points) for one in read_deck("deck.csv").cards] == [(12, 15)] * 3
    Path("deck.csv").write_text("number,points,count\n1.25E+01,5,3\n")
    with pytest.raises(InputError, match="number"):
        read_deck("deck.csv")
