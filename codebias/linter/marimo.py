"""A marimo notebook as the script that it stands for. Its cells are functions that share their variables."""

import ast
from graphlib import CycleError, TopologicalSorter

_Cell = ast.FunctionDef | ast.AsyncFunctionDef


def as_script(module: ast.Module) -> tuple[ast.Module, tuple[int, ...]]:
    """With the cells in the order that marimo runs them, and the lines of those that it could not parse."""
    setup: list[ast.stmt] = []
    cells: list[_Cell] = []
    lost: list[int] = []
    for statement in module.body:
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef() if "cell" in map(
                _member, statement.decorator_list
            ):
                cells.append(statement)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                statement.decorator_list = [
                    one
                    for one in statement.decorator_list
                    if _member(one) not in ("function", "class_definition")
                ]
                setup.append(statement)
            case ast.With([item]) if _member(item.context_expr) == "setup":
                setup += statement.body
            case ast.Expr(call) if _member(call) == "_unparsable_cell":
                lost.append(statement.lineno)
            case _:
                setup.append(statement)
    bodies = [
        one for cell in _in_running_order(cells) for one in cell.body if not isinstance(one, ast.Return)
    ]
    return ast.Module([*setup, *bodies], []), tuple(lost)


def _member(node: ast.expr) -> str:
    """Of `app.cell` or `app.cell(hide_code=True)`, "cell"."""
    called = node.func if isinstance(node, ast.Call) else node
    return called.attr if isinstance(called, ast.Attribute) else ""


def _in_running_order(cells: list[_Cell]) -> list[_Cell]:
    """A cell's parameters are what it needs, and it returns what it defines."""
    makers = {
        node.id: cell
        for cell in cells
        if isinstance(cell.body[-1], ast.Return)
        for node in ast.walk(cell.body[-1])
        if isinstance(node, ast.Name)
    }
    needs = {cell: [makers[one.arg] for one in cell.args.args if one.arg in makers] for cell in cells}
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError:
        return cells  # marimo refuses to run these.
