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
      - reference/arrays.md
      - reference/building.md
      - reference/c-reference.md
      - reference/deferred.md
      - reference/detector-files.md
      - reference/einsum.md
      - reference/events.md
      - reference/examples.md
      - reference/expressions.md
      - reference/files.md
      - reference/guarantees.md
      - reference/histograms.md
      - reference/images.md
      - reference/indexing.md
      - reference/kernels.md
      - reference/linalg.md
      - reference/memory.md
      - reference/mpi.md
      - reference/ndimage.md
      - reference/numpy-names.md
      - reference/particles.md
      - reference/patterns.md
      - reference/plans.md
      - reference/profiling.md
      - reference/pyopencl.md
      - reference/python-kernels.md
      - reference/python.md
      - reference/random.md
      - reference/runtime.md
      - reference/solvers.md
      - reference/sorting.md
      - reference/sparse.md
      - reference/special.md
      - reference/spectra.md
      - reference/stability.md
      - reference/statistics.md
      - reference/thresholds.md
      - reference/tool.md
      - reference/tuning.md
      - reference/ufuncs.md
  - performance.md
  - Developing:
      - developing.md
      - architecture.md
