sources += files(
    'buffer.cpp',
    'disk.cpp',
    'error.cpp',
    'event.cpp',
    'id.cpp',
    'last_words.cpp',
    'path.cpp',
    'text.cpp',
    'trace_context.cpp',
    'unicode.cpp',
    'units.cpp',
    'wildcards.cpp',
)
