# What is here needs only POSIX. The system's folder and the back end's define the rest.
sources += files(
    'child.cpp',
    'container_watch.cpp',
    'containers.cpp',
    'file_events.cpp',
    'file_scan.cpp',
    'helpers.cpp',
    'keeper.cpp',
    'kill_policy.cpp',
    'lifeline.cpp',
    'mailbox.cpp',
    'process.cpp',
    'process_tree.cpp',
    'self.cpp',
    'service_manager.cpp',
    'sweep.cpp',
    'tree_record.cpp',
)
system = host_machine.system()
foreach part : ['descriptors', 'process', 'system']
    sources += files(system / part + '.cpp')
endforeach
if system == 'linux'
    sources += files('linux/procfs.cpp')
endif

back_ends = {
    'native': sources + files('native/back_end.cpp', 'native/files.cpp', 'native/lineage.cpp'),
    'portable': sources + files('portable/back_end.cpp', 'portable/lineage.cpp'),
}
sources = back_ends[back_end]
platform_headers = [headers, include_directories('.')]
