"""Gives the functions that are in memory the code that their file has now."""

import ast
import collections
import functools
import gc
import types

import ambit_marks

# Each wanted file's functions, with their places in it. One whose code a tool has rewritten has no place.
placed = collections.defaultdict(list)


def find_functions():
    modules = [module for versions in ambit_marks.loaded.values() for module in versions]
    place_of = {code: place for module in modules for place, code in nested_code(module, ())}
    path_of = functools.lru_cache(None)(ambit_marks.wanted_path)
    for value in gc.get_objects():
        if type(value) is types.FunctionType and path_of(value.__code__.co_filename):
            placed[path_of(value.__code__.co_filename)].append((value, place_of.get(value.__code__)))


def swaps_for(path):
    """Each function of the file with its new code. It raises an error if one can't take that."""
    return swaps_to(ambit_marks.read(path), path) if path in placed else []


def make(swaps):
    for function, code in swaps:
        function.__code__ = code


@functools.lru_cache(1)
def swaps_to(source, path):
    functions = placed[path]
    old_codes = [function.__code__ for function, _ in functions]
    for make_tree in (lambda: source, lambda: with_closures_kept(source, old_codes)):
        code_at = dict(nested_code(compile(make_tree(), old_codes[0].co_filename, "exec", dont_inherit=True), ()))
        swaps = [(function, code_at[place]) for function, place in functions]
        if all(function.__code__.co_freevars == code.co_freevars for function, code in swaps):
            return swaps
    raise ValueError("a closure does not fit")


def with_closures_kept(source, old_codes):
    """A fault may take away the last use of an outer variable, so each one gets a use that never runs."""
    outer_names = {(code.co_name, code.co_firstlineno): code.co_freevars for code in old_codes}
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first_line = min(part.lineno for part in [node, *node.decorator_list])
            for name in outer_names.get((node.name, first_line), ()):
                node.body.extend(ast.increment_lineno(ast.parse(f"if False: {name}"), node.lineno - 1).body)
    return tree


def nested_code(code, place):
    """A place does not depend on line numbers, since a fault may move the lines after it."""
    yield place, code
    by_name = collections.defaultdict(list)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            by_name[constant.co_name].append(constant)
    for name, namesakes in by_name.items():
        for number, inner in enumerate(namesakes):
            yield from nested_code(inner, (*place, name, number, len(namesakes)))
