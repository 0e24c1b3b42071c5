sources += files(
    'base_test.cpp',
    'files_test.cpp',
    'json_value_test.cpp',
    'last_words_test.cpp',
    'loop_test.cpp',
    'own_clock_test.cpp',
    'suggest_test.cpp',
    'wildcards_test.cpp',
)
