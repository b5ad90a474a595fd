"""Sphinx settings for the site that tools/site.py stages."""

project = html_title = "Few Labels"
copyright = "the Few Labels contributors"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "tools.mathml",
]
exclude_patterns = ["downloads"]

nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
html_math_renderer = "mathml"
nb_render_markdown_format = "myst"
myst_dmath_double_inline = True
myst_heading_anchors = 3
autodoc_typehints = "none"
autodoc_default_options = {"exclude-members": "set_fit_request, set_score_request"}
napoleon_use_ivar = True
default_role = "literal"

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["course.css"]
html_show_sourcelink = False
