sources += files(
    'interests.cpp',
    'narrator.cpp',
    'relay.cpp',
    'relay_requests.cpp',
    'router.cpp',
    'router_answers.cpp',
    'router_clients.cpp',
    'router_restart.cpp',
    'router_server.cpp',
    'sharing.cpp',
    'tasks.cpp',
    'waiting_room.cpp',
)
