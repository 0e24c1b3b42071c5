sources += files(
    'settings.cpp',
)
