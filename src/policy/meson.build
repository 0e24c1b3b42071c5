sources += files(
    'admission.cpp',
    'config_change.cpp',
    'dispatcher.cpp',
    'goal.cpp',
    'process_pool.cpp',
    'relay.cpp',
    'reload.cpp',
)
