sources += files(
    'machine.cpp',
)
