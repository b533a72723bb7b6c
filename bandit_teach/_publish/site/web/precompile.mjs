// Run by Node while the site is built: `node precompile.mjs PACKAGES PYODIDE`.
// Stores bytecode for the modules that a lesson imports, which every visit would else compile anew.

import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/packages", process.argv[2]);
pyodide.mountNodeFS("/pyodide", process.argv[3]);
pyodide.registerJsModule("page", { post() {} });
pyodide.runPython(`
import py_compile, sys, zipfile

sys.path.append("/packages")
import page_kernel, micropip, numpy.random, bandit_teach.exercises, bandit_teach.panels

page_kernel.shell.run_cell("from bandit_teach import panels; panels.first_look()").raise_error()
bandit_teach.exercises.names(), dir(bandit_teach.panels), bandit_teach.panels.compare

stdlib = next(path for path in sys.path if path.endswith(".zip")) + "/"
unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH  # unpacking changes a file's date
files = {getattr(module, "__file__", None) or "" for module in list(sys.modules.values())}
with zipfile.ZipFile("/pyodide/python_stdlib.zip", "a") as archive:
    for file in sorted(file for file in files if file.endswith(".py")):
        if file.startswith("/packages/"):
            py_compile.compile(file, doraise=True, invalidation_mode=unchecked)
        elif file.startswith(stdlib):
            name = file.removeprefix(stdlib)
            with open("/tmp/module.py", "wb") as source:
                source.write(archive.read(name))
            py_compile.compile(source.name, "/tmp/module.pyc", file, invalidation_mode=unchecked)
            with open("/tmp/module.pyc", "rb") as compiled:
                archive.writestr(zipfile.ZipInfo(name + "c"), compiled.read(), zipfile.ZIP_DEFLATED)
`);
