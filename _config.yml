title: All You Need
author: the All You Need authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [_build, .venv, drafts, runs, src, tests, tools, experiments, ".*"]

# Pages show the stored outputs, which `make test` checks and `make refresh` renews.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  home_page_in_navbar: true

# `make address` fills these in. While they are empty, no page has a button.
repository:
  url: ""
  branch: "main"
launch_buttons:
  colab_url: ""

sphinx:
  extra_extensions: [sphinx.ext.autodoc]
  local_extensions:
    bookish: book/_ext
  recursive_update: true
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: literal
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [book.js, reading.js]
    templates_path: [book/_templates]
    html_theme_options:
      navbar_persistent: []
      show_navbar_depth: 0
    mathjax_path: tex-svg-full.js
    myst_heading_anchors: 3
    nb_render_markdown_format: myst
