sources += files(
    'failures.cpp',
    'log.cpp',
    'metrics.cpp',
    'sinks.cpp',
    'stderr.cpp',
    'tracer.cpp',
    'traffic.cpp',
    'transcript.cpp',
    'usage.cpp',
)
