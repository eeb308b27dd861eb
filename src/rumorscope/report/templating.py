"""The one template environment, which escapes everything that it is given."""

from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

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
    wording.p_value,
    wording.moment,
    wording.shortened,
    charts.growth_curve,
)
TEMPLATES.filters |= {each.__name__: each for each in _FILTERS} | {"thousands": "{:,}".format}
