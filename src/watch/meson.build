sources += files(
    'build_outputs.cpp',
    'glob.cpp',
    'inference.cpp',
    'plan.cpp',
    'selection.cpp',
    'snapshot.cpp',
    'tracker.cpp',
)
