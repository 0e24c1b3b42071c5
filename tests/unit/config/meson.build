sources += files(
    'arguments_test.cpp',
    'client_settings_test.cpp',
    'dialect_test.cpp',
    'entry_test.cpp',
    'load_test.cpp',
    'locations_test.cpp',
    'plugins_test.cpp',
    'settings_test.cpp',
    'syntax_test.cpp',
    'wrapper_test.cpp',
)
