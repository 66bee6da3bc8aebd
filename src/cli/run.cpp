#include "cli/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <new>

#include "base/error.h"
#include "base/interrupts.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/output_closed.h"
#include "cli/terminal.h"
#include "cli/trust.h"
#include "crosscheck/version.h"

namespace crosscheck::cli {
namespace {

// The commands whose names start with `prefix`.
std::string usage(std::string_view prefix) {
  std::string text = "Usage: crosscheck COMMAND [ARGUMENTS]\n\nCommands:\n";
  for (const CommandEntry& command : all_commands()) {
    if (command.name.starts_with(prefix)) text += fmt::format("  {:<16} {}\n", command.name, command.summary);
  }
  return text +
         "\nRun `crosscheck COMMAND --help` for its flags and examples.\n"
         "Exit status: 0 clean, 1 findings, 2 the command could not do its job.\n";
}

bool asks_for_help(std::string_view word) { return word == "--help" || word == "-h" || word == "help"; }

int answer_without_command(const std::vector<std::string>& arguments) {
  const std::string first = arguments.empty() ? "" : arguments[0];
  if (first == "--version" || first == "version") {
    print(fmt::format("crosscheck {}\n", library_version()));
    return kExitClean;
  }
  std::vector<std::string> names;
  std::string group;
  for (const CommandEntry& command : all_commands()) {
    names.emplace_back(command.name);
    if (command.name.starts_with(first + ' ')) group = first + ' ';
  }
  const std::size_t next = group.empty() ? 0 : 1;
  if (arguments.size() == next) {
    print_diagnostic(usage(group));
    return kExitTrouble;
  }
  if (asks_for_help(arguments[next])) {
    print(usage(group));
    return kExitClean;
  }
  const std::string suggestion = did_you_mean(group + arguments[next], names);
  throw Error(fmt::format("unknown command `{}{}`", group, arguments[next]), {},
              suggestion.empty() ? "see `crosscheck --help`" : suggestion);
}

int dispatch(std::vector<std::string> arguments, Sources& sources) {
  if (!arguments.empty() && arguments[0] == kCompleteRequest) {
    print(complete({arguments.begin() + 1, arguments.end()}));
    return kExitClean;
  }
  if (arguments.size() > 1 && arguments[0] == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  for (const CommandEntry& entry : all_commands()) {
    const std::vector<std::string_view> words = split(entry.name, ' ');
    if (arguments.size() < words.size() || !std::equal(words.begin(), words.end(), arguments.begin())) continue;
    const std::unique_ptr<Command> command = entry.make();
    const Declared declared(*command);
    arguments.erase(arguments.begin(), arguments.begin() + std::ssize(words));
    if (!parse_arguments(declared.options(), entry, std::move(arguments))) return kExitClean;
    declared.confine(sources.files());
    return command->run(sources);
  }
  return answer_without_command(arguments);
}

}  // namespace

int run(std::vector<std::string> arguments) {
  take_over_signals();
  Sources sources;
  report::Finding failure;
  try {
    return dispatch(std::move(arguments), sources);
  } catch (const Error& error) {
    failure = report::finding_from(error);
  } catch (const OutputClosed&) {
    end_by_signal(SIGPIPE);
  } catch (const std::bad_alloc&) {
    failure.message = "out of memory";
  } catch (const std::exception& error) {
    failure.message = error.what();
  }
  print_findings({failure}, sources);
  return kExitTrouble;
}

}  // namespace crosscheck::cli
