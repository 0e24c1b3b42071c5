sources += files(
    'adopt.cpp',
    'adoption.cpp',
    'client_file.cpp',
    'diff.cpp',
    'editor.cpp',
    'history.cpp',
    'install.cpp',
    'listing.cpp',
    'masking.cpp',
    'prefix.cpp',
)
