sources += files(
  'match.c',
  'materials.c',
  'phases.c',
  'recipe.c',
  'short_profile.c',
  'steps.c',
)
subdir('steps')
