sources += files(
    'builds_test.cpp',
    'glob_test.cpp',
    'selection_test.cpp',
    'snapshot_test.cpp',
    'streak_test.cpp',
    'survey_test.cpp',
    'tracker_test.cpp',
)
