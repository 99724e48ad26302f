"""`python -m tests.fuzz.python TARGET [libFuzzer's arguments]` runs a module of this folder under atheris.

Such a module has `seeds()`, which yields sound inputs, and `run(data)`, which raises only on a finding.
"""

import importlib
import sys

import atheris

with atheris.instrument_imports(include=["glwall"], enable_loader_override=False):
    target = importlib.import_module(f"tests.fuzz.python.{sys.argv[1]}")

atheris.Setup([sys.argv[0], *sys.argv[2:]], target.run, custom_mutator=getattr(target, "mutate", None))
atheris.Fuzz()
