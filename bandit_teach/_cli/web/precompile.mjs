// Run by Node while the site is built: `node precompile.mjs PACKAGES PYODIDE`.
// Stores bytecode for the modules that a lesson imports, which every kernel would else compile anew.

import { loadPyodide } from "./pyodide.mjs";

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/packages", process.argv[2]);
pyodide.mountNodeFS("/pyodide", process.argv[3]);
pyodide.runPython(`
import py_compile, sys, zipfile

sys.path.append("/packages")
import IPython, micropip, numpy.random, bandit_teach.exercises, bandit_teach.panels

stdlib = next(path for path in sys.path if path.endswith(".zip")) + "/"
unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH  # unpacking changes a file's date
files = {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}
with zipfile.ZipFile("/pyodide/python_stdlib.zip", "a", zipfile.ZIP_DEFLATED) as archive:
    for file in sorted(file for file in files if file.endswith(".py")):
        if file.startswith("/packages/"):
            py_compile.compile(file, doraise=True, invalidation_mode=unchecked)
        elif file.startswith(stdlib):
            name = file.removeprefix(stdlib)
            with open("/tmp/module.py", "wb") as source:
                source.write(archive.read(name))
            py_compile.compile(source.name, "/tmp/module.pyc", file, invalidation_mode=unchecked)
            archive.write("/tmp/module.pyc", name + "c")
`);
