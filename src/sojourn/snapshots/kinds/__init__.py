"""What is state in each of the engine's classes. Every module here is found, and adds to the schema."""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
