sources += files(
    'json.cpp',
    'parse.cpp',
    'toml.cpp',
    'tree.cpp',
)
