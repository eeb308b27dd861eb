"""The one template environment, which escapes everything that it is given."""

from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from rumorscope.excerpts import shortened
from rumorscope.report import charts, wording

TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
TEMPLATES.globals["version"] = version("rumorscope")
_FILTERS = (
    wording.method_name,
    wording.counted,
    wording.number,
    wording.percent,
    wording.sureness,
    wording.p_value,
    wording.moment,
    shortened,
    charts.growth_curve,
)
TEMPLATES.filters |= {each.__name__: each for each in _FILTERS} | {"thousands": "{:,}".format}
TEMPLATES.tests["web_address"] = lambda url: (url or "").lower().startswith(("http://", "https://"))
