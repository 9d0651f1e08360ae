"""Small logs of decisions."""

import openpyxl

SIMPLE = ("--group", "sex", "--outcome", "hired")


def rows(group, favourable, n):
    return [f"{group},yes"] * favourable + [f"{group},no"] * (n - favourable)


def by_group(records, *keys):
    return {each["group"]: tuple(each[key] for key in keys) for each in records}


def workbook(folder, merged=(), cells=(), hidden=(), **sheets):
    """`merged` ranges and further `cells`, by address, go on the last sheet."""
    book = openpyxl.Workbook()
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in lines:
            sheet.append(row)
    for span in merged:
        sheet.merge_cells(span)
    for address, value in dict(cells).items():
        sheet[address] = value
    book.save(folder / "table.xlsx")
    return folder / "table.xlsx"
