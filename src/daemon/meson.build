sources += files(
    'catalog.cpp',
    'config_files.cpp',
)
