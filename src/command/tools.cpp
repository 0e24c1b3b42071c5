#include <algorithm>
#include <array>

#include "follow.hpp"
#include "mcpvisor/base/path.hpp"

namespace mcpvisor::command {
namespace {

constexpr Syntax node_syntax{
    .switches = {"--no-* --inspect --inspect-brk --inspect-wait --enable-source-maps --trace-* "
                 "--expose-gc --watch* --preserve-symlinks --experimental-strip-types "
                 "--experimental-transform-types --experimental-vm-modules --experimental-sqlite "
                 "--max-old-space-size --use-system-ca --permission --clear-screen"},
    .valued = {"-r --require --import --loader --experimental-loader --env-file "
               "--env-file-if-exists -C --conditions --title --inspect-port --watch-path "
               "--disable-warning --unhandled-rejections --dns-result-order --tsconfig "
               "--experimental-specifier-resolution --include --exclude --ignore --run"},
    .opaque = {"-e --eval -p --print --test"}};

constexpr Syntax npm_syntax{
    .switches = {"-y --yes -q --quiet -s --silent --if-present --offline --no-*"},
    .valued = {"--package --registry --loglevel -w --workspace -F --filter"},
    .directory = {"-C --prefix --dir --cwd"},
    .script = {"--call"}};

constexpr Syntax syntax_of_uv{
    .switches = {"tool -q --quiet -v --verbose -n -U --upgrade -s --script --frozen --locked "
                 "--isolated --active --offline --refresh --reinstall --exact --dev --all-extras "
                 "--all-groups --all-packages --native-tls --managed-python --compile-bytecode "
                 "--no-sync --no-project --no-dev --no-cache --no-config --no-progress "
                 "--no-editable --no-env-file --no-sources --no-default-groups"},
    .valued = {"--project --package -w --with --with-editable --with-requirements --from -p "
               "--python --extra --group --only-group --no-group --no-extra --env-file -i --index "
               "--index-url --extra-index-url --default-index -f --find-links --cache-dir "
               "--config-file --color --prerelease --resolution --link-mode --exclude-newer "
               "--refresh-package --reinstall-package --python-preference"},
    .closing = {"-m --module"},
    .directory = {"--directory"}};

// clang-format off
constexpr auto tools = std::to_array<Tool>({
    // Shells, and what runs a command in another setting
    {{"env cross-env export"}, {}, follow_env, nullptr,
     {.switches = {"-i --ignore-environment"}, .valued = {"-u --unset"},
      .directory = {"-C --chdir"}, .script = {"-S --split-string"}}},
    {{"sh bash dash ash ksh zsh"}, {}, follow_shell, &languages::shell,
     {.switches = {"-c -e -f -i -l -u -v -x --login --norc --noprofile --posix"},
      .valued = {"-o -O --rcfile"}, .opaque = {"-s"}}},
    {{"nice nohup stdbuf setsid ionice time unbuffer tini dumb-init sudo doas firejail xvfb-run"},
     {}, follow_wrapped, nullptr,
     {.switches = {"-o* -e* -i* -E -H -a --quiet"}, .valued = {"-n -u -c"}}},
    {{"timeout flock taskset envdir envchain gosu su-exec"}, {}, follow_past_operand, nullptr,
     {.switches = {"-n -c --foreground --preserve-status"},
      .valued = {"-s --signal -k --kill-after -w"}}},
    {{"docker podman nerdctl docker-compose"}, {"run exec"}, follow_container, nullptr,
     {.switches = {"container compose -i --interactive -t --tty -q --quiet --rm --init "
                   "--privileged --read-only -d --detach -r --remote -P --publish-all -T -D "
                   "--debug --tls --tlsverify --oom-kill-disable --sig-proxy "
                   "--disable-content-trust --use-api-socket --replace --dry-run "
                   "--compatibility --no-*"},
      .valued = {"-e --env --env-file -v --volume --mount -p --publish -w --workdir -u --user "
                 "-l --label -m --memory --cpus --name --network --net --pull --platform "
                 "--entrypoint --add-host --dns --cap-add --cap-drop --security-opt --tmpfs "
                 "--device --gpus --shm-size -h --hostname --context --userns --ipc --pid -a -c "
                 "-f -H --host --config --log-level --tlscacert --tlscert --tlskey --url "
"--connection --root --runroot --identity --ulimit --group-add --restart "
"--log-driver --log-opt --stop-signal --stop-timeout --pids-limit --runtime"}}},

    // Managers of versions and environments
    {{"conda"}, {"run"}, follow_conda, nullptr,
     {.switches = {"-s --no-capture-output --live-stream -v --verbose --dev"},
      .valued = {"-n --name -p --prefix"}, .directory = {"--cwd"}}},
    {{"mamba micromamba"}, {"run"}, follow_wrapped, nullptr,
     {.switches = {"--no-capture-output --live-stream --clean-env"},
      .valued = {"-n --name -p --prefix -r --root-prefix -a --attach -e --env --label"},
      .directory = {"--cwd"}}},
    {{"asdf pyenv rbenv nodenv fnm bundle"}, {"exec"}, follow_wrapped, nullptr,
     {.valued = {"--using --log-level --fnm-dir"}}},
    {{"volta devbox"}, {"run"}, follow_wrapped, nullptr,
     {.switches = {"--bundled-npm --no-* --quiet --verbose"},
      .valued = {"--node --npm --pnpm --yarn --env"}}},
    {{"nvm-exec corepack"}, {}, follow_wrapped},
    {{"mise nvm direnv"}, {"exec x"}, follow_past_operand, nullptr,
     {.switches = {"-q --quiet --silent --raw -y --yes --locked"},
      .valued = {"-E --env -j --jobs"}, .directory = {"-C --cd"}, .script = {"-c --command"}}},
    {{"nix-shell"}, {"--run --command"}, follow_wrapped, nullptr,
     {.switches = {"--pure -p --packages"}, .script = {"--run --command"}}},

    // Managers of secrets
    {{"dotenv"}, {}, follow_wrapped, nullptr,
     {.switches = {"run -o --override --no-* -q --quiet --debug"}, .valued = {"-e -v -f --file"}},
     {}, {"-e -f --file"}},
    {{"env-cmd"}, {}, follow_wrapped, nullptr,
     {.switches = {"-x --expand-envs --fallback --no-override --silent --use-shell --verbose"},
      .valued = {"-f --file -e --environments"}},
     {}, {"-f --file"}},
    {{"op dotenvx"}, {"run"}, follow_wrapped, nullptr,
     {.switches = {"--no-* -o --overload -q --quiet --strict"},
      .valued = {"-e --env -f --file --env-file --account --convention"}},
     {}, {"-f --file --env-file"}},
    {{"doppler infisical"}, {"run"}, follow_wrapped, nullptr,
     {.switches = {"--silent --no-* --watch"},
      .valued = {"-p --project -c --config -t --token --scope -e --env --path --projectId "
                 "--domain"},
      .script = {"--command"}}},
    {{"aws-vault chamber sops"}, {"exec exec-env"}, follow_past_operand},

    // Package managers and task runners
    {{"npx bunx pnpx"}, {}, follow_node_package, nullptr,
     {.switches = {"-y --yes --no --no-install -q --quiet -s --silent --bun --offline "
                   "--prefer-offline --prefer-online --ignore-scripts"},
      .valued = {"-p --package --registry --cache --loglevel --node-options -w --workspace"},
      .directory = {"--prefix"}, .script = {"-c --call"}}},
    {{"npm"}, {"run run-script start"}, follow_package_script, nullptr, npm_syntax},
    {{"npm pnpm yarn yarnpkg"}, {"exec x dlx"}, follow_node_package, nullptr, npm_syntax},
    {{"pnpm yarn yarnpkg"}, {}, follow_package_script, nullptr,
     {.switches = {"run run-script -s --silent --if-present --use-stderr -T"},
      .valued = {"-F --filter --loglevel --reporter"}, .directory = {"-C --dir --cwd"}}},
    {{"mise composer"}, {"run r run-script"}, follow_task, nullptr,
     {.switches = {"-q --quiet -r --raw -S --silent"}, .valued = {"-E --env -o --output"},
      .directory = {"-C --cd -d --working-dir"}}},
    {{"poe"}, {}, follow_task, nullptr,
     {.switches = {"-q --quiet"}, .directory = {"-C --directory"}}},
    {{"make just"}, {}, follow_task, nullptr,
     {.switches = {"-s --silent -q --quiet --no-*"}, .valued = {"-f --file --justfile"},
      .directory = {"-C --directory"}}},

    // Watchers
    {{"nodemon"}, {}, follow_nodemon, nullptr,
     {.switches = {"-q --quiet -V --verbose -I -L --legacy-watch -C --no-* --exitcrash --spawn "
                   "--inspect"},
      .valued = {"-x --exec -w --watch -e --ext -i --ignore -d --delay -P --config --signal -r "
                 "--require"},
      .directory = {"--cwd"}}},
    {{"node-dev ts-node-dev tsnd tsc-watch air"}, {}, follow_watcher, nullptr,
     {.switches = {"--respawn -T --transpile-only --clear --no* --exit-child --poll --quiet"},
      .valued = {"-r --require -p -P --project --ignore-watch --onSuccess -c"}}},
    {{"watchfiles watchexec entr"}, {}, follow_watcher, nullptr,
     {.switches = {"-r --restart -n -q --quiet -c --clear --verbose --non-recursive --no-*"},
      .valued = {"-e --exts -w --watch -i --ignore -f --filter -d --debounce -s --signal "
                 "--ignore-paths --target-type --verbosity"},
      .directory = {"--workdir"}}},
    {{"watchmedo"}, {"auto-restart"}, follow_watcher, nullptr,
     {.switches = {"-R --recursive"}, .valued = {"-d --directory -p --pattern --patterns"}}},
    {{"cargo dotnet"}, {"watch"}, follow_watcher, nullptr,
     {.switches = {"-q --quiet -c --clear"}, .valued = {"-x --exec -w --watch -i --ignore"}}},

    // Interpreters
    {{"node nodejs"}, {}, follow_javascript, &languages::javascript, node_syntax, {"--watch*"}},
    {{"tsx"}, {"watch"}, follow_javascript, &languages::typescript, node_syntax,
     {"watch --include --exclude --ignore --clear-screen"}},
    {{"tsx vite-node jiti esno"}, {}, follow_javascript, &languages::typescript, node_syntax,
     {"--watch*"}},
    {{"ts-node ts-node-esm"}, {}, follow_javascript, &languages::typescript,
     {.switches = {"-T --transpile-only --transpileOnly --esm --swc --files"},
      .valued = {"-r --require -P --project -O --compiler-options"},
      .opaque = {"-e --eval -p --print"}, .directory = {"--cwd --dir"}}},
    {{"bun"}, {"x"}, follow_node_package, nullptr,
     {.switches = {"--bun --silent"}, .valued = {"-p --package"}}},
    {{"bun"}, {}, follow_runtime, &languages::typescript,
     {.switches = {"run -b --bun --hot --watch --smol --silent --no-* --inspect"},
      .valued = {"-r --preload --env-file -d --define --conditions -F --filter"},
      .opaque = {"-e --eval -p --print"}, .directory = {"--cwd"}},
     {"--watch --hot"}},
    {{"deno"}, {}, follow_runtime, &languages::typescript,
     {.switches = {"run task -A -E -N -R -S -W -P -q --quiet --allow-* --deny-* --no-* "
                   "--unstable* --env-file --watch* --hmr --check --node-modules-dir"},
      .valued = {"-c --config --import-map --cert --location -L --log-level --filter"},
      .directory = {"--cwd"}},
     {"--watch* --hmr --no-clear-screen"}},
    {{"ruby"}, {}, follow_script, &languages::ruby,
     {.switches = {"-w -W* --yjit --jit"}, .valued = {"-I -r -E"}, .opaque = {"-e -S"},
      .directory = {"-C"}}},
    {{"php"}, {}, follow_script, &languages::php,
     {.switches = {"-f -n -q"}, .valued = {"-c -d -z"}, .opaque = {"-r -S"}}},
    {{"perl"}, {}, follow_script, &languages::perl,
     {.switches = {"-w -W -T -t -C* -M* -m*"}, .valued = {"-I"}, .opaque = {"-e -E -S"}}},
    {{"java"}, {}, follow_java, nullptr,
     {.switches = {"-jar -D* -X* -ea -server -javaagent:* -agentlib:* --enable-preview"},
      .valued = {"-cp -classpath --class-path -p --module-path --add-opens --add-exports "
                 "--add-modules --enable-native-access"}}},
    {{"dotnet"}, {}, follow_script, nullptr,
     {.switches = {"exec"}, .valued = {"--roll-forward --fx-version --runtimeconfig --depsfile"}}},

    // Python
    {{"python pypy"}, {}, follow_python, &languages::python,
     {.switches = {"-b -B -d -E -i -I -O -P -q -R -s -S -u -v -x"},
      .valued = {"-W -X --check-hash-based-pycs"}, .closing = {"-m"}, .opaque = {"-c"}}},
    {{"mcp fastmcp"}, {"run"}, follow_sdk, &languages::python,
     {.switches = {"--no-banner --reload --skip-env"},
      .valued = {"-t --transport --host -p --port --path -l --log-level --python --with "
                 "--with-requirements --project"}}},
    {{"debugpy"}, {}, follow_python, &languages::python,
     {.switches = {"--wait-for-client"}, .valued = {"--listen --connect --log-to"},
      .closing = {"-m"}}},
    {{"uv"}, {"run uvx"}, follow_uv, &languages::python, syntax_of_uv},
    {{"uvx"}, {}, follow_python_package, nullptr, syntax_of_uv},
    {{"poetry"}, {"run"}, follow_project_run, &languages::python,
     {.switches = {"-q --quiet -n --no-*"}, .valued = {"-P --project"},
      .directory = {"-C --directory"}}},
    {{"pdm pipenv hatch rye pixi"}, {"run"}, follow_project_run, &languages::python,
     {.switches = {"-q --quiet -v --frozen --locked --as-is --no-*"},
      .valued = {"-e --env --environment --venv"}, .directory = {"-p --project --manifest-path"}}},
    {{"pipx"}, {"run"}, follow_python_package, nullptr,
     {.switches = {"-q --quiet --no-cache -e --editable"},
      .valued = {"--spec --python --pip-args -i --index-url --with"}}},

    // Toolchains
    {{"go"}, {"run"}, follow_go, nullptr,
     {.switches = {"-a -v -x -race -trimpath -cover -buildvcs"},
      .valued = {"-p -tags -ldflags -gcflags -mod -modfile -exec -overlay"}, .directory = {"-C"}}},
    {{"cargo"}, {"run r"}, follow_cargo, nullptr,
     {.switches = {"+* -q --quiet -r --release -v --verbose --locked --frozen --offline "
                   "--all-features --no-default-features"},
      .valued = {"-Z --manifest-path -p --package --bin --example -F --features --profile "
                 "--target --target-dir --config --color -j --jobs"},
      .directory = {"-C"}}},
});
// clang-format on

std::string_view tool_name(std::string_view program) {
    const auto name = path::name(program);
    return name.substr(0, name.find_last_not_of("0123456789.") + 1);
}

}  // namespace

const Tool* find_tool(std::string_view program) {
    const auto name = tool_name(program);
    for (const Tool& tool : tools) {
        if (tool.names.has(name)) {
            return &tool;
        }
    }
    return nullptr;
}

std::optional<Invocation> read_invocation(Words command) {
    const auto name = tool_name(command.front());
    for (const Tool& tool : tools) {
        if (tool.names.has(name)) {
            const auto options = read_options(command, tool.syntax, tool.verbs);
            if (tool.verbs.words.empty() || options.has(tool.verbs)) {
                return Invocation{&tool, options};
            }
        }
    }
    return std::nullopt;
}

std::optional<Launcher> read_launcher(Words command) {
    if (WordList{"fish csh tcsh cmd cmd.exe"}.has(path::name(command.front()))) {
        return Launcher{};  // shells whose lines aren't followed
    }
    const auto invocation = read_invocation(command);
    if (!invocation) {
        return std::nullopt;
    }
    const auto& [tool, options] = *invocation;
    const auto is_among = [follow = tool->follow](std::initializer_list<Follow*> list) {
        return std::ranges::count(list, follow) > 0;
    };
    const bool is_unplaced = options.doubtful || options.has(tool->syntax.script) ||
                             is_among({follow_shell, follow_past_operand});
    return Launcher{
        .operand =
            is_unplaced ? std::nullopt : std::optional(command.size() - options.operands.size()),
        .takes_any_command = is_among({follow_env, follow_shell, follow_wrapped, follow_conda,
                                       follow_past_operand, follow_uv, follow_project_run}),
        .changes_folder = options.has(tool->syntax.directory) ||
                          (is_among({follow_node_package, follow_package_script}) &&
                           options.has({"-w --workspace -F --filter"}))};
}

bool runs_elsewhere(std::string_view program) {
    const auto* tool = find_tool(program);
    return (tool != nullptr && tool->follow == follow_container) ||
           WordList{"ssh kubectl oc wsl"}.has(path::stem(program));
}

std::size_t end_of_variables(Words command) {
    const auto* tool = find_tool(command.front());
    if (tool == nullptr || tool->follow != follow_env) {
        return 0;
    }
    const auto operands = read_options(command, tool->syntax, tool->verbs).operands;
    const auto is_variable = [](const std::string& word) { return contains(word, "="); };
    return std::ranges::find_if_not(operands, is_variable) - command.begin();
}

std::optional<Options> read_container(Words command) {
    const auto invocation = read_invocation(command);
    const bool is_container = invocation && invocation->tool->follow == follow_container;
    return is_container ? std::optional(invocation->options) : std::nullopt;
}

}  // namespace mcpvisor::command
