sources += files(
    'connection.cpp',
    'message.cpp',
    'parser.cpp',
)
