sources += files(
  'built.c',
  'match.c',
  'materials.c',
  'phases.c',
  'recipe.c',
  'steps.c',
)
subdir('steps')
