sources += files(
  'filter.c',
  'listing.c',
  'order.c',
  'overlap.c',
  'partition.c',
  'remap.c',
  'show.c',
  'show_json.c',
  'show_text.c',
  'similar.c',
)
