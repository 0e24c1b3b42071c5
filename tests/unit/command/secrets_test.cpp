#include <doctest/doctest.h>

#include "mcpvisor/secrets/redactor.hpp"

using namespace mcpvisor;

TEST_CASE("inherited variables are secret by their names") {
    secrets::Redactor redactor;
    redactor.learn_inherited({{"API_KEY", "sk-12/34"},
                              {"DATABASE_URL", "postgres://app:p%40ssw0rd@db/main"},
                              {"PEM_SECRET", "first-line\nsecond-line"},
                              {"SSH_AUTH_SOCK", "/run/agent"},
                              {"TOKENIZERS_PARALLELISM", "false"},
                              {"PWD", "/home/project"}});
    CHECK(redactor.redact("sk-12/34 sk-12%2F34 p@ssw0rd second-line") == "*** *** *** ***");
    CHECK(redactor.redact("/run/agent false /home/project") == "/run/agent false /home/project");
    CHECK(redactor.redact_head("cut at sk-1") == "cut at ***");
}

TEST_CASE("configured values are secret unless plainly harmless") {
    secrets::Redactor redactor;
    redactor.learn_configured("ACCOUNT", "0a1b2c3d4e");
    redactor.learn_configured("NODE_ENV", "production");
    redactor.learn_configured("DATA", "/var/lib/data");
    CHECK(redactor.redact("0a1b2c3d4e production /var/lib/data") == "*** production /var/lib/data");
}

TEST_CASE("arguments give their secrets away in many shapes") {
    secrets::Redactor redactor;
    redactor.learn_arguments(
        {"--api-key", "one-1111", "--token=two-2222", "-e", "DB_PASSWORD=three-33", "--header",
         "Authorization: Bearer four-4444", "https://host/x?a=b&access_token=five-5555",
         "exec server --secret 'six-6666'", R"({"apiKey":"seven-77"})", "--port", "8080"});
    CHECK(
        redactor.redact("one-1111 two-2222 three-33 four-4444 five-5555 six-6666 seven-77 8080") ==
        "*** *** *** *** *** *** *** 8080");
}

TEST_CASE("a secret in a script is masked however it is quoted") {
    using Case = std::pair<std::string, std::string>;
    for (const auto& [script, shown] : {
             Case{R"(export API_TOKEN="open sesame"; node x)", R"(export API_TOKEN="***"; node x)"},
             Case{"export API_TOKEN='open sesame'&&node x", "export API_TOKEN='***'&&node x"},
             Case{R"(x --password="open sesame" -v)", R"(x --password="***" -v)"},
             Case{"x --token 'open sesame' -v", "x --token '***' -v"},
             Case{R"(x --token open\ sesame -v)", "x --token *** -v"},
             Case{"x --token 'open '\"sesame\" -v", "x --token *** -v"},
             Case{R"(sh -c "x --token \"open sesame\"")", R"(sh -c "x --token \"***\"")"},
             Case{R"({"a": "b", "token" : "open sesame"})", R"({"a": "b", "token" : "***"})"},
             Case{"cd x; DB='open sesame' node x", "cd x; DB='***' node x"},
         }) {
        secrets::Redactor redactor;
        redactor.learn_arguments({"-c", script});
        CHECK(redactor.redact(script) == shown);
        CHECK(redactor.redact("open sesame") == "***");
    }
}

TEST_CASE("a script's names, paths and short settings stay") {
    for (const std::string script :
         {"PORT=8080 NODE_ENV='production' node 'my server.js' --title \"Two words\"",
          R"(export PATH="$HOME/bin:$PATH" DATA=/var/lib/data; make TARGET=release-build)",
          "x --auth 'none' --key-file \"/etc/a key\" max_tokens:=10000 pkg:name@latest"}) {
        secrets::Redactor redactor;
        redactor.learn_arguments({"sh", "-c", script});
        CHECK(redactor.redact(script) == script);
    }
}

TEST_CASE("a variable among the arguments is as one in env") {
    secrets::Redactor redactor;
    redactor.learn_arguments({"/usr/bin/env", "-i", "A=one-1111", "Db__Main=two 2222", "docker",
                              "--env=B=three-33", "-eC=four-4444", "TARGET=no-secret"});
    CHECK(redactor.redact("one-1111, two 2222, three-33, four-4444, no-secret") ==
          "***, ***, ***, ***, no-secret");
}

TEST_CASE("a secret is masked however it is escaped") {
    secrets::Redactor redactor;
    redactor.learn_inherited({{"TOKEN", R"(pä/&"\🦉99)"}});
    for (const std::string spelt :
         {R"(p\u00e4/&\"\\\ud83e\udd8999)", R"(p\u00E4\/\u0026\u0022\\🦉99)",
          R"(p\\u00e4/&\\\"\\\\🦉99)", R"(p\xc3\xa4/&"\\🦉99)"}) {
        CHECK(redactor.redact(R"(a\n)" + spelt + R"(\tb)") == R"(a\n***\tb)");
        for (std::size_t length = 1; length <= spelt.size(); ++length) {
            CHECK(redactor.redact_head("at " + spelt.substr(0, length)) == "at ***");
        }
    }
    CHECK(redactor.redact(R"(redis:\/\/me:pw@host C:\users\x \u12)") ==
          R"(redis:\/\/me:***@host C:\users\x \u12)");
}

TEST_CASE("keys are known by their shape, and names are not taken for them") {
    const auto masked = [](std::string_view text) {
        secrets::Redactor redactor;
        redactor.learn_keys_in(text);
        return redactor.redact(text);
    };
    for (const auto* key : {"glpat-x7Kq_9fLm2Zp-R4tYw8B", "glpat-xKqafLm_ZpRtYwBab-cd",
                            "AIzaSyD4x_9fLm2ZpR4tY-w8Bq1Nc7Vh3_Ks6Ej", "x7Kq_9fLm2Zp-R4tYw8B"}) {
        CHECK(masked(key) == "***");
    }
    for (const auto* name : {"@modelcontextprotocol/server-sequential-thinking@2025.7.1",
                             "Qwen2-VL-72B-Instruct-GPTQ-Int4", "sk-learn-mcp-server-v2",
                             "/home/ann/MyProject_2024-Q3_Report/x86_64-linux-gnu"}) {
        CHECK(masked(name) == name);
    }
}

TEST_CASE("a user's password is a secret, and a container's group is not") {
    secrets::Redactor redactor;
    redactor.learn_arguments({"-u", "ann:one-1111", "-uann:two-2222", "--proxy-user=ann:three-33",
                              "-u", "1000:1000", "--user", "node:node", "-u", "http://host"});
    CHECK(redactor.redact("one-1111 two-2222 three-33 1000 node //host") ==
          "*** *** *** 1000 node //host");
}

TEST_CASE("a URL's password is masked even if it was never learnt") {
    CHECK(secrets::Redactor{}.redact("at redis://me:pw@host/0 and http://host/a@b") ==
          "at redis://me:***@host/0 and http://host/a@b");
}

TEST_CASE("a login link stays fit to open") {
    secrets::Redactor redactor;
    redactor.learn_configured("AUTH_CLIENT_ID", "client-12345");
    redactor.learn_configured("AUTH_DOMAIN", "acme.login.example");
    redactor.learn_configured("CALLBACK", "http://localhost:3000/back");
    redactor.learn_configured("ACCOUNT", "private-1234");
    redactor.learn_configured("CLIENT_SECRET", "hunter2222");
    redactor.learn_keys_in("72f988bf-86f1-41af-91ab-2d7cd011db47");
    const std::string link =
        "https://acme.login.example/72f988bf-86f1-41af-91ab-2d7cd011db47/authorize?code=true"
        "&client_id=client-12345&response_type=code&token_access_type=offline&code_challenge=abcdef"
        "&redirect_uri=http%3A%2F%2Flocalhost%3A3000%2Fback&user_code=WXYZ-1234&state=" +
        std::string(48, 'a');
    CHECK(redactor.redact("Open " + link + " as client-12345") == "Open " + link + " as ***");
    CHECK(redactor.redact(link + "&x=private-1234") == link + "&x=***");
    CHECK(redactor.redact("https://me:pw@h/hunter2222?client_id=hunter2222") ==
          "https://me:***@h/***?client_id=***");
}

TEST_CASE("codes and tokens in a URL are masked even if they were never learnt") {
    const secrets::Redactor redactor;
    CHECK(redactor.redact("GET /back?code=4/0Abc-d&state=xyz1 200") ==
          "GET /back?code=***&state=xyz1 200");
    CHECK(redactor.redact("'http://h/#access_token=abcd&token_type=bearer&id_token=a.b.c'") ==
          "'http://h/#access_token=***&token_type=bearer&id_token=***'");
    CHECK(redactor.redact(R"(https://h/?client_id=a\u0026client_secret=abcd")") ==
          R"(https://h/?client_id=a\u0026client_secret=***")");
    for (const std::string text :
         {"exit code=1234", "http://h/?token=${TOKEN}&code=404&zipcode=12345"}) {
        CHECK(redactor.redact(text) == text);
    }
}

TEST_CASE("a variable is a credential by its name or value, but a session's id is none") {
    for (const auto& one :
         Environment{{"API_KEY", "1"},
                     {"HEROKU", "0b9f6d1c-6a52-4c8e-9d3f-2f7b1e5a8c40"},
                     {"OPENAPI", R"({"Authorization": "Bearer marzipan"})"},
                     {"CONN", "Server=db;User Id=app;Password=marzipan;"},
                     {"TOKEN_FILE", "/home/u/work.token"},
                     {"DATABASE_URL", "postgres://app:marzipan@db/shop"},
                     {"GH", "ghp_abcdefghijklmnopqrstuvwxyzABCD"},
                     {"HEADERS", R"({"X": "Bearer aB3dE5fG7hI9jK1lM3nO5pQ7"})"}}) {
        CHECK_MESSAGE(secrets::is_credential(one.first, one.second), one.first);
    }
    for (const auto& one :
         Environment{{"SSH_AUTH_SOCK", "/tmp/ssh-aB3dE5fG7hI9/agent.41"},
                     {"DIRENV_DIFF", "eJx9kU1vgjAYx79L70Y2aB3dE5fG7hI9"},
                     {"XAUTHORITY", "/run/user/1000/.mutter-Xwaylandauth.A1B2C3"},
                     {"RUN_ID", "0b9f6d1c6a524c8e9d3f2f7b1e5a8c40"},
                     {"SOME_SESSION", "0b9f6d1c-6a52-4c8e-9d3f-2f7b1e5a8c40"},
                     {"DBUS_SESSION_BUS_ADDRESS",
                      "unix:abstract=/tmp/dbus-aB3dE5fG7h,guid=0b9f6d1c6a524c8e9d3f"},
                     {"AI_AGENT", "claude-code_2-1-358_harness"}}) {
        CHECK_FALSE_MESSAGE(secrets::is_credential(one.first, one.second), one.first);
    }
}

TEST_CASE("a secret is masked wherever a logger wraps it") {
    const std::string token = "zq81hunter2hunter2Xy77abcQ9w8e7r6t5y4u3i";
    const std::string address = "│ https://api.example.com/v1/";
    secrets::Redactor redactor;
    secrets::LineRedactor lines(redactor);
    CHECK(lines.next(token) == token);
    redactor.learn_inherited({{"API_TOKEN", token}, {"DB_PASSWORD", "open sesame"}});
    for (std::size_t cut = 1; cut < token.size(); ++cut) {
        CAPTURE(cut);
        const auto head = token.substr(0, cut);
        CHECK(lines.next(address + head + " │") == address + (cut < 6 ? head : "***") + " │");
        CHECK(lines.peek("│ " + token.substr(cut) + "' │") == "│ ***' │");
        CHECK(lines.next("│ " + token.substr(cut) + "' │") == "│ ***' │");
    }
    CHECK(lines.next(token.substr(0, 19)) == "***");
    CHECK(lines.next(token.substr(19, 19)) == "***");
    CHECK(lines.next("3i and 3i") == "*** and 3i");
    CHECK(lines.next("3i") == "3i");
    CHECK(lines.next("value='" + token.substr(0, 12) + "...'") == "value='***...'");
    CHECK(lines.next("it is open") == "it is open");
    CHECK(lines.next("  sesame") == "  ***");
}

TEST_CASE("what only shares a part with a path, an address or a client's id stays") {
    secrets::Redactor redactor;
    redactor.learn_inherited({{"GOOGLE_CREDENTIALS", "/home/somebody/project/key.json"},
                              {"SLACK_WEBHOOK", "https://hooks.example.com/aB3dE5fG7hI9jK1lM3nO"}});
    redactor.learn_configured("REGION", "europe-north-1.example.com");
    redactor.learn_configured("CLIENT_ID", "0b9f6d1c6a524c8e9d3f");
    secrets::LineRedactor lines(redactor);
    for (const std::string line :
         {"File /home/somebody/project/app.py", "https://hooks.example.com/help", "europe-north-1",
          "open https://example.com/login?client_id=0b9f6d1c6a524c8e9d3f"}) {
        CHECK(lines.next(line) == line);
    }
    CHECK(lines.next("https://hooks.example.com/aB3dE5fG7hI9jK") ==
          "https://hooks.example.com/***");
}
