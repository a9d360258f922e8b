sources += files(
  'comparison.c',
  'export.c',
  'findings.c',
  'html.c',
  'page.c',
  'page_explanation.c',
  'plot.c',
  'report.c',
  'summary.c',
  'terminal.c',
)
sources += custom_target(
  input: 'page.css',
  output: 'page-style.c',
  command: [find_program('embed'), 'page_style', '@INPUT@'],
  capture: true,
)
