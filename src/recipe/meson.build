sources += files(
  'match.c',
  'materials.c',
  'phases.c',
  'recipe.c',
  'steps.c',
)
subdir('steps')
