"""Marks each statement of the wanted files as Python loads them, so that they say when they run.

A tracer would slow all other code down too.
"""

import ast
import builtins
import collections
import os
import sys
from importlib.machinery import SourceFileLoader

MARKS = "__ambit_marks__"

wanted = set()
# The code of each wanted file, once for each time that it was loaded.
loaded = collections.defaultdict(list)
# The file and lines of each statement. Its mark is its place in this list.
statements = []
marks_passed = {}
plain_get_code = SourceFileLoader.get_code


def start(files):
    wanted.update(files)
    setattr(builtins, MARKS, marks_passed)
    SourceFileLoader.get_code = get_marked_code


def stop():
    SourceFileLoader.get_code = plain_get_code


def take_lines():
    """The lines of each file that have run since the last call."""
    lines = collections.defaultdict(list)
    while marks_passed:
        path, own_lines = statements[marks_passed.popitem()[0]]
        lines[path].extend(own_lines)
    return lines


def unseen_lines():
    """Any line may have run in a file that another tool has loaded, or that was loaded before the start."""
    names = [vars(module).get("__file__") for module in list(sys.modules.values()) if type(module) is type(sys)]
    unmarked = {wanted_path(name) for name in names if isinstance(name, str)} - {None, *loaded}
    return {path: list(range(1, len(read(path).splitlines()) + 1)) for path in unmarked}


def wanted_path(name):
    if not any(path.endswith(os.path.basename(name)) for path in wanted):
        return None
    path = os.path.realpath(name)
    return path if path in wanted else None


def read(path):
    with open(path, "rb") as file:
        return file.read()


def get_marked_code(loader, module_name):
    path = wanted_path(loader.path)
    # A loader of another class may change the code in its own way.
    if not path or type(loader) is not SourceFileLoader:
        return plain_get_code(loader, module_name)
    tree = ast.parse(read(path), loader.path)
    mark_within(tree, path)
    loaded[path].append(compile(tree, loader.path, "exec", dont_inherit=True))
    return loaded[path][-1]


def mark_within(node, path):
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = []
        for child in getattr(node, field, ()):
            mark_within(child, path)
            if isinstance(child, ast.stmt) and not must_come_first(child):
                block.append(mark_for(child, path))
            block.append(child)
        if block:
            setattr(node, field, block)


def must_come_first(statement):
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant and isinstance(statement.value.value, str)


def mark_for(statement, path):
    """Makes `__ambit_marks__[N] = 1`, on the line of the statement."""
    statements.append((path, sorted({statement.lineno, *lines_of_expressions(statement)})))
    line = statement.lineno
    place = {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
    number = ast.Constant(len(statements) - 1, **place)
    index = number if sys.version_info >= (3, 9) else ast.Index(number)
    target = ast.Subscript(ast.Name(MARKS, ast.Load(), **place), index, ast.Store(), **place)
    return ast.Assign([target], ast.Constant(1, **place), **place)


def lines_of_expressions(node):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            yield from range(child.lineno, child.end_lineno + 1)
        elif not isinstance(child, ast.stmt):
            yield from lines_of_expressions(child)
