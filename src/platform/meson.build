# What is here needs only POSIX. The system's folder and the back end's define the rest.
sources += files(
    'child.cpp',
    'container_search.cpp',
    'container_watch.cpp',
    'containers.cpp',
    'engine.cpp',
    'file_events.cpp',
    'file_scan.cpp',
    'helpers.cpp',
    'keeper.cpp',
    'keeper_link.cpp',
    'kill_policy.cpp',
    'lifeline.cpp',
    'mailbox.cpp',
    'process.cpp',
    'process_tree.cpp',
    'reaper.cpp',
    'self.cpp',
    'service_manager.cpp',
    'striker.cpp',
    'sweep.cpp',
    'tree_record.cpp',
)
system = host_machine.system()
foreach part : ['confinement', 'process', 'process_table', 'sockets', 'system']
    sources += files(system / part + '.cpp')
endforeach
if system == 'linux'
    sources += files('linux/procfs.cpp')
endif

back_ends = {}
foreach name : ['native', 'portable']
    own = files(name / 'back_end.cpp', name / 'files.cpp', name / 'lineage.cpp')
    back_ends += {name: sources + own}
endforeach
sources = back_ends[back_end]
platform_headers = [headers, include_directories('.')]
