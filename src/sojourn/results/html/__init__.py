"""Self-contained pages: a `Page` of `Section`s, with grids from `results.layout` and charts from `charts`."""

from sojourn.results.html import charts
from sojourn.results.html.page import Code, Heading, Notice, Page, Part, Section, Tile

__all__ = ["Code", "Heading", "Notice", "Page", "Part", "Section", "Tile", "charts"]
