sources += files(
    'buffer.cpp',
    'digest.cpp',
    'disk.cpp',
    'ensure.cpp',
    'error.cpp',
    'event.cpp',
    'path.cpp',
    'suggest.cpp',
    'text.cpp',
    'trace_context.cpp',
    'unicode.cpp',
    'units.cpp',
)
