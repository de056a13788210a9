"""Files as instruments, spreadsheets and programs save them."""

from datetime import datetime

import numpy as np
import pytest

from app.io.read import read_table

nan, inf = np.nan, np.inf
XY = {"x": [1, 2, 3], "y": [2.5, 3.5, 4.5]}
UNNAMED = {"column 1": XY["x"], "column 2": XY["y"]}
ROWS = "1,2.5\n2,3.5\n3,4.5\n"
SPACED = ROWS.replace(",", " ")
TABBED = ROWS.replace(",", "\t")


def day(*parts):
    return (datetime(*parts) - datetime(1970, 1, 1)).total_seconds() / 86400


FILES = {
    "byte-order mark": ("\ufeffx;y\n1;0,125\n2;1,250", {"x": [1, 2], "y": [0.125, 1.25]}),
    "missing and infinite": (
        "x,y\n0,1\nNaN,5\n4,inf\n5,-Inf\n6,#DIV/0!\n#N/A,2\nNA,NA\n7,1",
        {"x": [0, nan, 4, 5, 6, nan, nan, 7], "y": [1, 5, inf, -inf, nan, 2, nan, 1]},
    ),
    "one row": ("x,y\n2,1", {"x": [2], "y": [1]}),
    "one row without a header": ("2.5 1", {"column 1": [2.5], "column 2": [1]}),
    "one column": ("y\n1\n2.5\n", {"y": [1, 2.5]}),
    "one column with a long name": ("Body mass (kg)\n1\n2.5\n", {"Body mass (kg)": [1, 2.5]}),
    "one column of decimal commas": ("Masse\n1,5\n2,25\n3,5\n", {"Masse": [1.5, 2.25, 3.5]}),
    "unnamed decimal commas": ("1,05\n2,25\n3,5\n", {"column 1": [1.05, 2.25, 3.5]}),
    "decimal commas and whole numbers": ("1,5\n2\n3,5\n4,5\n", {"column 1": [1.5, 2, 3.5, 4.5]}),
    "pairs of whole numbers": ("1,2\n2,4\n", {"column 1": [1, 2], "column 2": [2, 4]}),
    "whole numbers under names": ("x,y\n1,200\n2,400\n", {"x": [1, 2], "y": [200, 400]}),
    "year and month": ("a,b\n2020,01\n2020,02\n", {"a": [2020, 2020], "b": [1, 2]}),
    "blanks before hundreds": ("1 200\n2 400\n", {"column 1": [1, 2], "column 2": [200, 400]}),
    "blanks and decimal commas": ("x y\n1 2,5\n2 3,5\n3 4,5\n", XY),
    "unnamed blanks and decimal commas": ("1,0 2,5\n2,0 3,5\n3,0 4,5\n", UNNAMED),
    "old Macintosh": ("x,y\r" + ROWS.replace("\n", "\r"), XY),
    "Excel's separator hint": ("sep=;\nx;y\n1;2,5\n2;3,5\n3;4,5\n", XY),
    "Excel's padding": (
        "My data,,\n,,\n,x,y\n,1,2.5\n,2,3.5\n,,\n,3,4.5\n,,\n",
        {"column 1": [nan] * 3} | XY,
    ),
    "a padded title and no header": ("My data,\n" + ROWS, UNNAMED),
    "trailing separators": ("x;y;\n1;2.5;\n2;3.5;\n3;4.5;\n", XY),
    "comma and tab": ("x,\ty\n" + ROWS.replace(",", ",\t"), XY),
    "doubled tabs": (
        "x\t\ty\n" + ROWS.replace(",", "\t\t"),
        {"x": XY["x"], "column 2": [nan] * 3, "y": XY["y"]},
    ),
    "uneven tabs": ("x\ty\n1\t\t2.5\n2\t3.5\n3\t\t4.5\n", XY),
    "Markdown": ("| x | y |\n|--:|:--|\n| 1 | 2.5 |\n| 2 | 3.5 |\n| 3 | 4.5 |\n", XY),
    "a boxed table": (
        "+---+-----+\n| x | y   |\n+---+-----+\n| 1 | 2.5 |\n| 2 | 3.5 |\n| 3 | 4.5 |\n"
        "+---+-----+\n3 rows in set (0.00 sec)\n",
        XY,
    ),
    "numpy.savetxt": ("# made today\n# x y\n" + SPACED, XY),
    "numpy.savetxt with commas": ("# x,y\n" + ROWS, XY),
    "a comment that names nothing": ("# gain: 2\n" + SPACED, UNNAMED),
    "comments among the rows": ("x,y\n1,2.5\n# lamp, off\n#9,9\n2,3.5 # on\n3,4.5\n", XY),
    "comments among blanks": ("x y\n1 2.5\n# 7 8\n2 3.5 # on\n3 4.5\n", XY),
    "a repeated header": ("x,y\n1,2.5\n\nx,y\n2,3.5\n3,4.5\n", XY),
    "a message among the rows": ("x,y\n1,2.5\nPaused by the operator\n2,3.5\n3,4.5\n", XY),
    "a message with a comma": ("x,y\n1,2.5\nPaused, then resumed\n2,3.5\n3,4.5\n", XY),
    "totals": ("x,y\n" + ROWS + "Total,10.5\n\nSource: survey, 2024\n", XY),
    "statistics": ("x,y\n" + ROWS + "\nMin,2.5\nMax,4.5\nn,3\n", XY),
    "unlabelled totals": ("x,y\n" + ROWS + ",10.5\n", XY),
    "labelled rows and totals": (
        "town,y\nAyr,1\nEly,\nRye,2\nTotal,3\nSource: the census\n",
        {"town": ["Ayr", "Ely", "Rye"], "y": [1, nan, 2]},
    ),
    "a second table": ("x,y\n" + ROWS + "\npeak,height\n7,8\n", XY),
    "a smaller table first": ("gain,offset\n7,8\n\nx,y\n" + ROWS, XY),
    "many settings": ("".join(f"Setting {k},{k}\n" for k in range(200)) + "x,y\n" + ROWS, XY),
    "many settings among blanks, above commas": (
        "".join(f"Gain{k}: {k}\n" for k in range(60)) + ROWS.replace(",", ", "),
        UNNAMED,
    ),
    "settings and no header": ("Model,DSO\nPoints,3\nInterval,0.1\n" + ROWS, UNNAMED),
    "a count above the rows": ("3\n" + SPACED, UNNAMED),
    "a section mark": ("[Setup]\nGain=2\n[Data]\nx,y\n" + ROWS + "[End]\n", XY),
    "a spectrometer": (
        "Data from a.txt Node\n\nDate: Mon Mar 03 10:00:00 CET 2025\nNumber of Pixels: 3\n"
        ">>>>>Begin Spectral Data<<<<<\n" + TABBED + ">>>>>End Spectral Data<<<<<\n",
        UNNAMED,
    ),
    "LabVIEW": (
        "LabVIEW Measurement\t\nWriter_Version\t2\nDate\t2025/03/04\nTime\t10:15:01,5\n"
        "***End_of_Header***\t\n\t\nChannels\t1\t\nSamples\t3\t\nX0\t0,0000E+0\t\n"
        "Delta_X\t1,000000\t\n***End_of_Header***\t\t\nx\ty\tComment\n" + TABBED.replace(".", ","),
        XY | {"Comment": [nan] * 3},
    ),
    "a logger with four header lines": (
        '"TOA5","Hill","CR1000","7","Std.32"\n"TIMESTAMP","RECORD","Air"\n"TS","RN","Deg C"\n'
        '"","","Avg"\n"2025-03-04 00:00:00",0,1.5\n"2025-03-04 12:00:00",1,"NAN"\n',
        {
            "TIMESTAMP": [day(2025, 3, 4), day(2025, 3, 4, 12)],
            "RECORD (RN)": [0, 1],
            "Air (Deg C)": [1.5, nan],
        },
    ),
    "a scope with settings beside the samples": (
        "Record Length,3,,1,2.5,\nSource,CH1,,2,3.5,\n,,,3,4.5,\n",
        {**{f"column {k}": [nan] * 3 for k in (1, 2, 3)}, "column 4": XY["x"], "column 5": XY["y"]},
    ),
    "a counter named #": ("#,y\n" + ROWS, {"#": XY["x"], "y": XY["y"]}),
    "numbers as names": ("nm,400\n" + ROWS, {"nm": XY["x"], "400": XY["y"]}),
    "years as names": (
        "land,2019,2020\nA,1.5,2.5\nB,3.5,4.5\nC,5.5,6.5\n",
        {"land": ["A", "B", "C"], "2019": [1.5, 3.5, 5.5], "2020": [2.5, 4.5, 6.5]},
    ),
    "quantities as names": ("1h,2h\n" + ROWS, {"1h": XY["x"], "2h": XY["y"]}),
    "repeated names": ("y,y\n" + ROWS, {"y": XY["x"], "y (2)": XY["y"]}),
    "names that look like units": ("m,V\n" + ROWS, {"m": XY["x"], "V": XY["y"]}),
    "awkward names": ("=1+1,<b>10²\n" + ROWS, {"=1+1": XY["x"], "<b>10²": XY["y"]}),
    "a name on two lines": ('x,"wet\nmass"\n' + ROWS, {"x": XY["x"], "wet mass": XY["y"]}),
    "units of pure numbers": ("x,y\n-,-\n" + ROWS, XY),
    "a unit for one column": ("x,y\n,mg/dL\n" + ROWS, {"x": XY["x"], "y (mg/dL)": XY["y"]}),
    "an unusual unit": ("x,y\ns,furlongs\n" + ROWS, {"x (s)": XY["x"], "y (furlongs)": XY["y"]}),
    "units among blanks": ("t (s) U [V]\n" + SPACED, {"t (s)": XY["x"], "U [V]": XY["y"]}),
    "aligned names with blanks": (
        "Run time   Cell voltage\n--------   ------------\n       1            2.5\n"
        "       2            3.5\n       3            4.5\n",
        {"Run time": XY["x"], "Cell voltage": XY["y"]},
    ),
    "aligned gaps": (
        "  a     b     c\n1.0   2.0   3.0\n4.0         6.0\n      8.0   9.0\n1.0   2.0   3.0\n",
        {"a": [1, 4, nan, 1], "b": [2, nan, 8, 2], "c": [3, 6, 9, 3]},
    ),
    "aligned labels with blanks": (
        "city        y\nNew York  1.5\nRome      2.5\nSan Jose  3.5\n",
        {"city": ["New York", "Rome", "San Jose"], "y": [1.5, 2.5, 3.5]},
    ),
    "R's write.table": ('"x" "y"\n"1" 1 2.5\n"2" 2 3.5\n"3" 3 4.5\n', {"column 1": [1, 2, 3]} | XY),
    "R's write.csv2": (
        '"";"x";"y"\n"1";1;2,5\n"2";2;3,5\n"3";3;4,5\n',
        {"column 1": [1, 2, 3]} | XY,
    ),
    "pandas on screen": (
        "   x    y\n0  1  2.5\n1  2  3.5\n2  3  4.5\n",
        {"column 1": [0, 1, 2]} | XY,
    ),
    "pandas without names": (
        ",0,1\n0,1,2.5\n1,2,3.5\n2,3,4.5\n",
        {"column 1": [0, 1, 2], "0": XY["x"], "1": XY["y"]},
    ),
    "ragged rows": (
        "a,b,c\n1\n2,3\n4,5,6\n7,8,9,checked\n1,2,3\n",
        {"a": [1, 2, 4, 7, 1], "b": [nan, 3, 5, 8, 2], "c": [nan, nan, 6, 9, 3]},
    ),
    "a comma inside a number": (
        "x,y\n1,999.5\n2,1,234.5\n3,4.5\n",
        {"x": [1, nan, 3], "y": [999.5, nan, 4.5]},
    ),
    "a flawed first row": ("x,y\noops,1\n" + ROWS, {"x": [nan, 1, 2, 3], "y": [1, 2.5, 3.5, 4.5]}),
    "a flawed last value": ("x,y\n" + ROWS + "4,oops", {"x": [1, 2, 3, 4], "y": [*XY["y"], nan]}),
    "a stray quote": (
        'x,note\n1,"open\n2,b\n3,5" disc\n',
        {"x": [1, 2, 3], "note": ["open", "b", '5" disc']},
    ),
    "doubled quotes": ('x,c\n1,"a ""b"", c"\n2,""\n', {"x": [1, 2], "c": ['a "b", c', None]}),
    "separators inside quotes": (
        'x,note\n1,"a; b, c"\n2,"d; e"\n',
        {"x": [1, 2], "note": ["a; b, c", "d; e"]},
    ),
    "classes": (
        "x,pass\n1,Yes\n2, no\n3,yes \n4,NA\n5,Yes\n",
        {"x": [1, 2, 3, 4, 5], "pass": ["Yes", "no", "Yes", None, "Yes"]},
    ),
    "unnamed classes": ("1 True\n2 False\n", {"column 1": [1, 2], "column 2": ["True", "False"]}),
    "signs as classes": ("x,c\n1,+\n2,-\n3,+\n", {"x": [1, 2, 3], "c": ["+", "-", "+"]}),
    "a class called none": ("x,c\n1,none\n2,some\n", {"x": [1, 2], "c": ["none", "some"]}),
    "English thousands": ('x,y\n1,"1,234"\n2,987\n', {"x": [1, 2], "y": [1234, 987]}),
    "German thousands": ("x;y\n0,5;1.234\n1,5;987\n", {"x": [0.5, 1.5], "y": [1234, 987]}),
    "French money": (
        "x;y\n1;1\u202f234,50\xa0€\n2;−7,25\xa0€\n",
        {"x": [1, 2], "y (€)": [1234.5, -7.25]},
    ),
    "Swiss thousands": ("x;y\n1;1'234.5\n2;7.25\n", {"x": [1, 2], "y": [1234.5, 7.25]}),
    "accounts": (
        'x,y\n1,"$1,200.50"\n2,($3.00)\n3,-$4\n',
        {"x": [1, 2, 3], "y ($)": [1200.5, -3, -4]},
    ),
    "percentages": ("x\ty\n1\t12.5%\n2\t7 %\n", {"x": [1, 2], "y (%)": [12.5, 7]}),
    "units in the cells": (
        "x,y\n1,5 mV\n2,6 mV\n3,7 V\n4,8 mV\n",
        {"x": [1, 2, 3, 4], "y (mV)": [5, 6, nan, 8]},
    ),
    "a bare number among multiples": (
        "x,y\n1,2.2k\n2,900\n3,0\n4,4.7k\n5,1k\n",
        {"x": [1, 2, 3, 4, 5], "y (k)": [2.2, nan, 0, 4.7, 1]},
    ),
    "events beside a logger's first rows": (
        '"Title: 1"\n"#","y","Event"\n1,2.5,Logged\n2,3.5,\n3,4.5,\n4,5.5,\n',
        {"#": [1, 2, 3, 4], "y": [2.5, 3.5, 4.5, 5.5], "Event": ["Logged", None, None, None]},
    ),
    "a label that reads like a summary": (
        "grade,y\ngood,1\naverage,2\npoor,3\nMean,2\n",
        {"grade": ["good", "average", "poor"], "y": [1, 2, 3]},
    ),
    "settings above a marker": ("NPOINTS,3\nSTEP,-1\nDATA\n" + ROWS, UNNAMED),
    "a date as the title": ("04/03/2025 10:00\n" + SPACED, UNNAMED),
    "R on screen": (
        "   name   y\n1 alpha 1.5\n2  beta 2.5\n3 gamma 3.5\n",
        {"column 1": [1, 2, 3], "name": ["alpha", "beta", "gamma"], "y": [1.5, 2.5, 3.5]},
    ),
    "whole rows in quotes": ('"x,y"\n"1,2.5"\n"2,3.5"\n"3,4.5"\n', XY),
    "numbers kept as text": ('x,y\n="1",="2.5"\n\'2,3.5\n3,4.5\n', XY),
    "MATLAB rows": (ROWS.replace("\n", ";\n").replace(",", ", "), UNNAMED),
    "Fortran": ("x y\n1 0.25D+01\n2 35.D-01\n3 .45E1\n", XY),
    "full-width digits": ("x,y\n１,２．５\n2,3.5\n3,4.5\n", XY),
    "date and time apart": (
        "Datum;Zeit;T\n04.03.2025;06:00;1,5\n05.03.2025;18:00;2,5\n",
        {
            "Datum": [day(2025, 3, 4, 6), day(2025, 3, 5, 18)],
            "Zeit": ["06:00", "18:00"],
            "T": [1.5, 2.5],
        },
    ),
    "timestamps among blanks": (
        "time y\n2025-03-04 06:00:00 1.5\n2025-03-04 18:00:00 2.5\n",
        {"time": [day(2025, 3, 4, 6), day(2025, 3, 4, 18)], "y": [1.5, 2.5]},
    ),
    "a clock past midnight": (
        "t,y\n23:59:59,1\n00:00:01.5,2\n",
        {"t (s)": [86399, 86401.5], "y": [1, 2]},
    ),
    "durations of days": (
        't,y\n18:00:00,1\n30:00:00,2\n"2 days, 0:00:00",3\n2.06:00:00,4\n3 days 00:00:00,5\n',
        {"t (s)": [3600 * h for h in (18, 30, 48, 54, 72)], "y": [1, 2, 3, 4, 5]},
    ),
    "notes beside the first rows": (
        "x,y,,\n1,2.5,900,\n2,3.5,-12,7\n" + "3,4.5,,\n" * 9,
        {"x": [1, 2, *[3] * 9], "y": [2.5, 3.5, *[4.5] * 9]},
    ),
    "padding with NUL": ("x,y\n1,2.5\n" + "\0" * 512 + "2,3.5\n3,4.5\n" + "\0" * 300, XY),
    "accents in two Unicode forms": (
        "x,c\n1,\xe9chec\n2,e\u0301chec\n3,ok\n",
        {"x": [1, 2, 3], "c": ["\xe9chec", "\xe9chec", "ok"]},
    ),
    "a start and a step under their names": (
        "a,b,Start,Increment,\nVolt,Volt,-1.0e+00,5.0e-01\n" + ROWS.replace("\n", ",\n"),
        {"a (Volt)": XY["x"], "b (Volt)": XY["y"], "Start": [nan] * 3, "Increment": [nan] * 3}
        | {"Time": [-1, -0.5, 0]},
    ),
    "a start and a step among settings": (
        "Start wavelength: 400 nm\nStep: 2 nm\ny\n7\n3\n4\n",
        {"y": [7, 3, 4], "Wavelength (nm)": [400, 402, 404]},
    ),
    "a start and a step that a column has already": ("Start,1\nStep,1\nx,y\n" + ROWS, XY),
    "years along the header": (
        '"Source","made up",\n\n"Country","Code","2000","2001","2002",\n'
        '"North","N","5","6","7",\n"South","S","","9","8",\n',
        {"Year": [2000, 2001, 2002], "North": [5, 6, 7], "South": [nan, 9, 8]},
    ),
    "years from right to left, and labels last": (
        "2002,2001,2000,land\n7,6,5,North\n",
        {"Year": [2002, 2001, 2000], "North": [7, 6, 5]},
    ),
    "labelled series along rows": ("x,1,2,3\ny,2.5,3.5,4.5\n", XY),
    "bare series along rows": (
        "1 2 3 4 5 6 7 8\n8 6 4 2 1 3 5 7\n",
        {"column 1": range(1, 9), "column 2": [8, 6, 4, 2, 1, 3, 5, 7]},
    ),
    "labelled rows of dates and numbers": (
        "5s,8d,4n,2n\na,2025-03-04,5,2\nb,2025-03-05,6,3\n",
        {"5s": ["a", "b"], "8d": [day(2025, 3, 4), day(2025, 3, 5)], "4n": [5, 6], "2n": [2, 3]},
    ),
    "labelled rows that are not series": (
        "a,1,5,2\nb,2,6,3\nc,3,7,4\n",
        {
            "column 1": list("abc"),
            "column 2": [1, 2, 3],
            "column 3": [5, 6, 7],
            "column 4": [2, 3, 4],
        },
    ),
    "compact dates": (
        "DATE,y\n20250304,1\n20250305,2\n",
        {"DATE": [day(2025, 3, 4), day(2025, 3, 5)], "y": [1, 2]},
    ),
}


@pytest.mark.parametrize("case", FILES)
def test_reads_as_a_person_would(case, either_route):
    text, expected = FILES[case]
    table = read_table(text.encode())
    assert [column.title for column in table.columns] == list(expected)
    for column, values in zip(table.columns, expected.values(), strict=True):
        if column.kind == "text":
            assert [None if np.isnan(v) else column.labels[int(v)] for v in column.values] == values
        else:
            np.testing.assert_array_equal(column.values, np.array(values, float))


def test_rows_keep_their_lines_and_notes_say_what_was_skipped(either_route):
    table = read_table(b'Run 7\n"x\nm";y\n1;2,5\n\n# pause\n2;oops\n3;1\nSumme;3,5\n')
    assert table.lines.tolist() == [4, 7, 8]
    assert table.notes == (
        "semicolons",
        "1 row of numbers left out (line 9)",
        "1 line above the header skipped",
        "decimal commas",
        "1 cell of y not understood (line 7)",
        "footer skipped (line 9)",
        "comments skipped (line 6)",
    )


def test_labels_are_sorted_whatever_their_case():
    assert read_table(b"x,c\n1,Yes\n2,no\n").columns[1].labels == ("no", "Yes")
