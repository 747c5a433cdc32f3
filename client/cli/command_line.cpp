// The only file that includes CLI11, which compiles slowly.
#include "client/cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include "client/cli/client_variables.hpp"
#include "client/cli/verbs.hpp"
#include "proto/fail.hpp"

namespace lull::cli {
namespace {

constexpr const char* run_footer = R"(Each ARG is one of:
  2.5  -3  1,2,3,4         a scalar or a vector
  in:FILE                  an array to read: .npy, or else raw bytes
  out:FILE:SHAPE[:TYPE]    a zeroed array such as 1000 or 480x640, saved if the job succeeds
  inout:FILE:RESULT        both; FILE is left as it was
  local:BYTES              OpenCL local memory

Example:
  lull run saxpy.cl --over 1000000 2.0 in:x.npy inout:y.npy:result.npy 1000000)";

constexpr const char* exec_footer =
    R"(The program and its arguments follow the options, which also reach all that it starts.

Example:
  lull exec --group miners -- hashcat --backend-ignore-cuda -b)";

void add_terms(CLI::App& verb, TermOptions& options) {
  for (const TermName& term : term_names)
    verb.add_option(std::string("--") + term.name, options[term.name], term.help)->type_name(term.value_name);
}

void add_client_options(CLI::App& verb, ClientOptions& options) {
  const auto add = [&](const char* name, const char* value_name, auto& value, const char* help) {
    verb.add_option(name, value, help)->type_name(value_name);
  };
  add("--device", "DEVICE", options.device, "auto, gpu, cpu, or an id from `lull devices`");
  add("--wait", "POLICY", options.wait, "auto, block, yield or spin");
  add("--group", "NAME", options.group, "Share a worker with the clients of this group");
  add("--timeout", "TIME", options.timeout, "End a job that runs for longer, such as 5s");
  add_terms(verb, options.terms);
  add("--units", "N", options.units, "Use only N compute units, which no other share has");
}

void add_source_options(CLI::App& verb, RunOptions& options) {
  const auto add = [&](const char* name, const char* value_name, auto& value, const char* help) {
    return verb.add_option(name, value, help)->type_name(value_name);
  };
  add("FILE", "", options.file, "A .cl, .cu, .ptx or .cubin file")->required();
  add("--kernel", "NAME", options.kernel, "Which kernel, if FILE has several");
  add("-D", "NAME[=VALUE]", options.defines, "Define a macro")->allow_extra_args(false);
  add("-I", "FOLDER", options.include_folders, "Look for headers here too")->allow_extra_args(false);
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* verb = app.add_subcommand("run", "Compile a kernel and run it on files")->footer(run_footer);
  const auto add = [&](const char* name, const char* value_name, auto& value, const char* help) {
    return verb->add_option(name, value, help)->type_name(value_name);
  };
  add_source_options(*verb, options);
  add("ARG", "", options.arguments, "One for each parameter of the kernel");
  auto* over = add("--over", "N[,M[,K]]", options.over, "Work-items, x first");
  auto* block = add("--block", "N[,M[,K]]", options.block, "Work-items in a block");
  add("--grid", "N[,M[,K]]", options.grid, "Blocks")->excludes(over)->needs(block);
  add("--shared", "BYTES", options.shared, "CUDA's dynamic shared memory");
  add("--repeat", "N", options.repeat, "Run N times in a row on the same arrays");
  add_client_options(*verb, options);
  return verb;
}

CLI::App* add_inspect(CLI::App& app, RunOptions& options) {
  CLI::App* verb = app.add_subcommand("inspect", "Show what a file's kernels take and need");
  add_source_options(*verb, options);
  verb->add_option("--device", options.device, "auto, gpu, cpu, or an id from `lull devices`")
      ->type_name("DEVICE");
  return verb;
}

CLI::App* add_unit_verb(CLI::App& app, const char* name, const char* help, UnitOptions& unit) {
  CLI::App* verb = app.add_subcommand(name, help);
  verb->add_option("UNIT", unit.name, "A systemd service, such as boinc-client")->type_name("")->required();
  verb->add_flag("--user", unit.is_users, "It is one of your own units, not the system's");
  return verb;
}

struct RuleOptions {
  std::string target;
  TermOptions terms;
  RuleChange change;
};

void add_rule_verbs(CLI::App& app, RuleOptions& options) {
  const auto add_verb = [&](const char* name, const char* help) {
    CLI::App* verb = app.add_subcommand(name, help);
    verb->add_option("TARGET", options.target,
                     "A client's id, pid:NUMBER, unit:NAME, group:NAME or device:ID")
        ->type_name("")
        ->required();
    return verb;
  };
  CLI::App* set_verb = add_verb("set", "Change how clients share the device, while they run")->callback([&] {
    options.change.terms = terms_of(options.terms);
    set(options.target, options.change);
  });
  add_terms(*set_verb, options.terms);
  set_verb->add_flag("--reset", options.change.resets, "First forget the target's rule");
  set_verb->add_flag("--save", options.change.saves, "Keep the rule across restarts");
  add_verb("pause", "Start no more of the target's kernels")->callback([&] {
    set(options.target, {{.is_paused = true}});
  });
  add_verb("resume", "Undo `lull pause`")->callback([&] { set(options.target, {{.is_paused = false}}); });
  add_verb("cancel", "Cancel the target's unfinished kernels")->callback([&] { cancel(options.target); });
}

// Where the options of `lull exec` end. Each has a value.
int end_of_exec_options(int count, char** words) {
  int index = 2;
  while (index < count) {
    const std::string_view word = words[index];
    if (word == "--" || !word.starts_with('-')) break;
    index += word.find('=') == std::string_view::npos ? 2 : 1;
  }
  return std::min(index, count);
}

// CLI11 wants the words last first. It knows that -3 is a number, but takes these others for options unless a
// space leads them.
std::vector<std::string> words_to_parse(int count, char** words) {
  std::vector<std::string> reversed;
  for (int index = count - 1; index > 0; --index) {
    const std::string word = words[index];
    const bool is_number = word.starts_with("-.") || word.starts_with("-inf") || word.starts_with("-nan");
    reversed.push_back(is_number ? ' ' + word : word);
  }
  return reversed;
}

}  // namespace

void obey(int count, char** words) {
  const std::string_view first = count > 1 ? words[1] : "";
  // All that follows `bench` is for lull-bench, --help too.
  if (first == "bench") bench(words + 1);
  if (first == "exec") count = end_of_exec_options(count, words);
  char** program = words + count;
  if (*program && std::string_view(*program) == "--") ++program;

  CLI::App app("Runs CUDA and OpenCL kernels while the CPU sleeps", "lull");
  app.set_version_flag("--version", "lull " LULL_VERSION);
  app.require_subcommand(0, 1);

  RunOptions options;
  bool json = false;
  const auto format = [&] { return json ? Format::json : Format::text; };
  for (CLI::App* verb : {
           add_run(app, options)->callback([&] { run(options, format()); }),
           add_inspect(app, options)->callback([&] { inspect(options, format()); }),
           app.add_subcommand("status", "Show the daemon's workers and clients")->callback([&] {
             status(format());
           }),
           app.add_subcommand("devices", "List the devices")->callback([&] { devices(format()); }),
       })
    verb->add_flag("--json", json, "Print JSON");
  CLI::App* exec_verb = app.add_subcommand("exec", "Run an unmodified OpenCL program through lull");
  add_client_options(*exec_verb->footer(exec_footer)->callback([&] { exec(options, program); }), options);
  UnitOptions unit;
  CLI::App* enable_verb = add_unit_verb(app, "enable", "Send a service's OpenCL work through lull", unit);
  add_client_options(*enable_verb->callback([&] { enable(unit, options); }), options);
  add_unit_verb(app, "disable", "Undo `lull enable`", unit)->callback([&] { disable(unit); });
  RuleOptions rule;
  add_rule_verbs(app, rule);
  app.add_subcommand("stop", "Stop the daemon")->callback(stop);
  app.add_subcommand("bench", "Time lull against direct use of the device");

  try {
    app.parse(words_to_parse(count, words));
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A verb, such as `run` or `status`,");
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto verbs = app.get_subcommands();
    fail(ErrorCode::invalid_argument, "{}; see `lull {}--help`", error.what(),
         verbs.empty() ? "" : verbs.front()->get_name() + ' ');
  }
}

}  // namespace lull::cli
