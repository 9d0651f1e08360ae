"""Read the numbers back from a drawn figure, as its reader would: against the ticks."""

import re
from xml.etree import ElementTree


def marks_of(path, part, series=0):
    """For each row of a chart of shares, where its `values`, `intervals` or `bounds` lie."""
    drawing = ElementTree.parse(path)
    ticks = {node.text: float(node.get("x")) for node in drawing.iterfind(".//{*}text[@x]")}
    group = drawing.find(f".//*[@id='{part}-{series}']")
    if part == "values":
        rows = [[node.get("x")] for node in group.iterfind(".//{*}use")]
    else:
        rows = [re.findall(r"[ML] (\S+)", node.get("d", "")) for node in group.iterfind("{*}path")]
    return [[(float(x) - ticks["0%"]) / (ticks["100%"] - ticks["0%"]) for x in row] for row in rows if row]
