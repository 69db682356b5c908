"""Writes the workbooks and Parquet files beside it. Needs openpyxl, xlsxwriter, pandas and pyarrow."""

import datetime as dt
import decimal
import os
import uuid

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

os.chdir(os.path.dirname(os.path.abspath(__file__)))

book = openpyxl.Workbook()
book.active.title = "Notes"
book.active.append(["Read me first"])
sheet = book.create_sheet("Cases")
for row in [
    ["Support cases"],
    [],
    ["id", "topic", "Texts", None, "due"],
    [None, None, "input", "reference"],
    ["1234567890123456789", "billing", "When?", dt.date(2026, 3, 1), dt.datetime(2026, 3, 1, 14, 30, 15)],
    [42, None, " two\nlines ", 1.234, dt.time(9, 5)],
    ["Second part"],
    [7, "other", True, 0.1, dt.timedelta(hours=36), None, "aside"],
]:
    sheet.append(row)
for block in ["A1:E1", "A3:A4", "B3:B4", "C3:D3", "E3:E4", "B5:B6", "A7:E7"]:
    sheet.merge_cells(block)
sheet["A6"].number_format = "00000"
sheet["D8"].number_format = '0.00 "days"'
for name, value in [("Formula", "=1+1"), ("Rounded", 1234567890123456789)]:
    other = book.create_sheet(name)
    other.append(["a", "b"])
    other.append(["x", value])
hidden = book.create_sheet("Old")
hidden.append(["input"])
hidden.sheet_state = "hidden"
book.save("openpyxl.xlsx")

with xlsxwriter.Workbook("xlsxwriter.xlsx", {"date_1904": True}) as written:
    page = written.add_worksheet("Values")
    page.write_row(1, 1, ["sum", "text", "lookup", "day"])
    page.write_formula("B3", "=0.1+0.2", None, 0.1 + 0.2)
    page.write_formula("C3", '="a"&"b"', None, "ab")
    page.write_formula("D3", "=NA()", None, "#N/A")
    page.write_datetime("E3", dt.datetime(2026, 3, 1), written.add_format({"num_format": 14}))
    for name, value in [("Uncalculated", 0), ("Error", "#DIV/0!")]:
        page = written.add_worksheet(name)
        page.write("A1", "a")
        page.write_formula("A2", "=1/B1", None, value)

days = pd.to_datetime(["2026-03-01", "2026-12-31"])
frame = pd.DataFrame({"id": [1, 2], "input": ["Café?", "007"], "reference": days, "score": [0.5, None]})
frame.to_csv("pandas.csv", index=False)
frame.to_excel("pandas.xlsx", index=False)
frame.to_parquet("pandas.parquet")

moment = dt.datetime(2026, 3, 1, 14, 30, 15, 250000)
table = pa.table(
    {
        "id": pa.array([2**64 - 1, 1, None], pa.uint64()),
        "lists": [[["a", None], [], None], [], None],
        "chat": [[{"role": "user", "calls": [{"n": 1}, {"n": 2}]}, {"role": "tool"}], [None], None],
        "grades": pa.array([[(1, 0.1), (2, None)], [], None], pa.map_(pa.int32(), pa.float32())),
        "day": [dt.date(1969, 12, 31), None, None],
        "local": pa.array([moment, None, None], pa.timestamp("ns")),
        "zoned": pa.array([moment, None, None], pa.timestamp("ms", "Asia/Tokyo")),
        "clock": [dt.time(9, 5), None, None],
        "price": [decimal.Decimal("-12.50"), None, None],
        "key": pa.array([uuid.UUID(int=255).bytes, None, None], pa.uuid()),
        "bytes": [b"\xff\x00", b"text", None],
        "kind": pa.array(["a", "b", None]).dictionary_encode(),
        "ratio": [1e-7, float("nan"), None],
        "nothing": [None, None, None],
    }
)
pq.write_table(table, "pyarrow.parquet", row_group_size=2, compression="zstd", store_schema=False)
pq.write_table(table.select(["local"]), "int96.parquet", use_deprecated_int96_timestamps=True)
