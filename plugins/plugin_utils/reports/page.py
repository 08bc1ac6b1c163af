"""report.html."""

from html import escape

from . import summary
from .view import View


def render(view: View) -> str:
    return "<pre>" + escape("\n".join(text for text, _tone in summary.lines(view, "report.json"))) + "</pre>"
