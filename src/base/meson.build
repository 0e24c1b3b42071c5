sources += files(
    'digest.cpp',
    'disk.cpp',
    'error.cpp',
    'path.cpp',
    'redactor.cpp',
    'text.cpp',
    'units.cpp',
)
