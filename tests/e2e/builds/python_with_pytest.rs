//! Python projects whose tests load what was compiled or installed.

use super::{follow_advice, initialised, without_keys};

const EXTENSION: &str = r#"#include <Python.h>
static PyObject *limit(PyObject *self, PyObject *none) { return PyLong_FromLong(1); }
static PyMethodDef methods[] = {{"limit", limit, METH_NOARGS, NULL}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", NULL, -1, methods};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
"#;

#[test]
fn a_compiled_extension_is_built_from_each_sides_source() {
    let setup =
        "from setuptools import Extension, setup\nsetup(name='fast', ext_modules=[Extension('fast', ['fast.c'])])\n";
    let files = [(".gitignore", "build\n*.so\n"), ("setup.py", setup), ("fast.c", EXTENSION), ("test_fast.py", "")];
    let repo = initialised(&files, "python3 setup.py build_ext --inplace");
    without_keys(&repo, "build");
    repo.sh("ambit new Five --file fast.c --file test_fast.py --test test_fast.py::test_five --start");
    repo.write("test_fast.py", "import fast\ndef test_five():\n    assert fast.limit() == 5\n");
    repo.replace("fast.c", "FromLong(1)", "FromLong(5)");
    let refusal = repo.ambit("verify").refused(&["proof-error"]).says("loads fast.c through what was compiled");
    follow_advice(&repo, &format!("{}{}", refusal.stdout, refusal.stderr));
    repo.ambit("verify").ok().says("red replayed");
    repo.replace("fast.c", "FromLong(5)", "FromLong(five)");
    repo.ambit("close").refused(&["proof-error"]).says("It failed here: fast.c:2");
}

#[test]
fn a_project_that_is_installed_as_a_copy_is_installed_again() {
    let manifest = "[project]\nname = 'limit'\nversion = '1'\n[build-system]\nrequires = ['uv_build']\nbuild-backend = 'uv_build'\n";
    let source = "src/limit/__init__.py";
    let files =
        [(".gitignore", ".venv\n"), ("pyproject.toml", manifest), (source, "MOST = 1\n"), ("tests/test_a.py", "")];
    // The environment borrows pytest from the one that runs these tests.
    let prepare = "uv venv -q --python \"$(command -v python3)\"; uv pip install -q .
        python3 -c 'import site; print(site.getsitepackages()[0])' > \"$(echo .venv/lib/*/site-packages)/tools.pth\"";
    let repo = initialised(&files, prepare);
    repo.sh(&format!(
        "ambit new Five --file {source} --file tests/test_a.py --test tests/test_a.py::test_five --start"
    ));
    repo.write("tests/test_a.py", "import limit\ndef test_five():\n    assert limit.MOST == 5\n");
    repo.write(source, "MOST = 5\n");
    repo.ambit("verify").ok().says("red replayed");
    assert_eq!(repo.sh("cat .venv/lib/*/site-packages/limit/__init__.py"), "MOST = 5");
    repo.write(source, "MOST = 6\n");
    repo.ambit("close").refused(&["failed"]);
}
