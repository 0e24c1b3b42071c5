sources += files(
    'arguments.cpp',
    'console.cpp',
    'guest.cpp',
    'library.cpp',
    'line.cpp',
    'manual_client.cpp',
    'questions.cpp',
    'render.cpp',
    'responder.cpp',
    'schema.cpp',
    'terminal.cpp',
    'tool.cpp',
)
