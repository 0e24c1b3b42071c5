sources += files(
    'console.cpp',
    'log.cpp',
    'transcript.cpp',
)
