sources += files(
    'compose.cpp',
    'framer.cpp',
    'json.cpp',
    'json_cursor.cpp',
    'message.cpp',
    'method.cpp',
)
