sources += files(
    'buffer.cpp',
    'digest.cpp',
    'disk.cpp',
    'error.cpp',
    'event.cpp',
    'path.cpp',
    'process_exit.cpp',
    'redactor.cpp',
    'suggest.cpp',
    'text.cpp',
    'trace_context.cpp',
    'units.cpp',
)
