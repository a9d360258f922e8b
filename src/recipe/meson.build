sources += files(
  'built.c',
  'in_place.c',
  'match.c',
  'materials.c',
  'phases.c',
  'recipe.c',
  'steps.c',
)
subdir('steps')
