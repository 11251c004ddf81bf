# The manual as a site: ./dev docs
site_name: Claret
site_dir: build/site
hooks: [scripts/site_hooks.py]

theme:
  name: material
  font: false # it would come from the network
  icon:
    logo: material/glass-wine
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: custom, accent: custom}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: custom, accent: custom}
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs, search.highlight]
extra_css: [site/style.css]
extra:
  generator: false
  polyfills: [site/iframe-worker.js]

plugins:
  - search:
      separator: '[\s\-,:!=\[\]()"`/]+|\.(?!\d)'
  - offline

markdown_extensions:
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start: index.md
  - Installing: reference/install.md
  - Guide:
      - guide/numpy.md
      - Make it fast: guide/speed.md
      - guide/kernels.md
      - guide/c.md
      - guide/pyopencl.md
      - guide/fitting.md
      - guide/detector.md
      - guide/machines.md
  - Reference:
      - Arrays:
          - reference/python.md
          - reference/arrays.md
          - reference/expressions.md
          - reference/deferred.md
      - Operations:
          - reference/indexing.md
          - reference/statistics.md
          - reference/linalg.md
          - reference/random.md
          - reference/scipy.md
          - reference/files.md
      - Your own device code:
          - reference/kernels.md
          - reference/patterns.md
          - reference/particles.md
          - reference/pyopencl.md
      - Running:
          - reference/tool.md
          - reference/runtime.md
          - reference/memory.md
          - reference/events.md
          - reference/mpi.md
          - reference/profiling.md
          - reference/guarantees.md
  - Every name:
      - reference/numpy-names.md
      - reference/python-api.md
      - reference/python-api-classes.md
      - reference/python-api-modules.md
      - reference/python-api-scipy.md
      - reference/functions.md
      - reference/c-reference.md
      - reference/commands.md
  - reference/examples.md
  - performance.md
  - Developing:
      - developing.md
      - architecture.md
      - reference/thresholds.md
      - reference/stability.md
