sources += files(
    'glob_test.cpp',
    'selection_test.cpp',
    'streak_test.cpp',
    'survey_test.cpp',
    'tracker_test.cpp',
)
