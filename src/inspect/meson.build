sources += files(
    'arguments.cpp',
    'client.cpp',
    'line.cpp',
    'render.cpp',
    'schema.cpp',
    'tool.cpp',
)
