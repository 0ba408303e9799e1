# The manual as a site: `zensical serve` shows it, and `zensical build` writes it to site/.
site_name: facespace
site_description: Face stimuli from photographs, experiments that show them, and their analysis
use_directory_urls: false # so that the built pages also open straight from the disk

theme:
  font: false # the reader's own fonts, and none from the network
  icon:
    logo: material/face-recognition
  features: [navigation.sections, navigation.footer, content.code.copy]
extra:
  generator: false

markdown_extensions:
  - pymdownx.superfences
  - pymdownx.tasklist
  - toc:
      permalink: true

nav:
  - The ideas: index.md
  - Tutorial:
      - Installing: install.md
      - A whole study: tutorial.md
      - Reading your report: report.md
      - Checklist for running subjects: checklist.md
  - Recipes:
      - Studies to copy: recipes.md
  - Reference:
      - The app: app.md
      - Making stimuli: stimuli.md
      - Who is who: people.md
      - Cues: cues.md
      - Face tools and evaluations: tools.md
      - A study of your own: own-study.md
      - Running the experiment: experiment.md
      - Analysis: analysis.md
      - Data: data.md
      - Files and settings: files.md
      - Python API: python.md
  - Method:
      - How the stimuli are made: method.md
      - Statistical models: models.md
      - The papers' results: replication.md
      - Benchmarks: benchmarks.md
  - Development:
      - Contributing: contributing.md
      - Architecture: architecture.md
