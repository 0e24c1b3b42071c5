sources += files(
    'adopt.cpp',
    'adoption.cpp',
    'client_file.cpp',
    'diff.cpp',
    'editor.cpp',
    'file_change.cpp',
    'history.cpp',
    'hook.cpp',
    'hook_answer.cpp',
    'hook_change.cpp',
    'hook_settings.cpp',
    'install.cpp',
    'listing.cpp',
    'masking.cpp',
    'options.cpp',
    'own_program.cpp',
    'prefix.cpp',
    'prompt.cpp',
    'reach.cpp',
    'round.cpp',
    'stores.cpp',
    'survey.cpp',
    'undoing.cpp',
    'uninstall.cpp',
)

fs = import('fs')
configure_file(
    input: 'hook_text.hpp.in',
    output: 'hook_text.hpp',
    configuration: {'text': fs.read('../packaging/exec.sh') + '\n' + fs.read('hook.sh')},
)
