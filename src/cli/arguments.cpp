#include "cli/arguments.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "cli/terminal.h"

namespace crosscheck::cli {
namespace {

CLI::Option* bind_option(CLI::App& app, const Options::Option& option) {
  if (auto* const* flag = std::get_if<bool*>(&option.target)) return app.add_flag(option.names, **flag, option.help);
  if (auto* const* number = std::get_if<std::int64_t*>(&option.target)) {
    return app.add_option(option.names, **number, option.help)->take_last();
  }
  if (auto* const* text = std::get_if<std::string*>(&option.target)) {
    return app.add_option(option.names, **text, option.help)->take_last();
  }
  // Filled by hand, since CLI11 would read `[a,b]` as two values.
  auto* list = std::get<std::vector<std::string>*>(option.target);
  const auto store = [list](const CLI::results_t& values) {
    *list = values;
    return true;
  };
  CLI::Option* bound = app.add_option(option.names, store, option.help)->type_name("TEXT")->take_all();
  return option.names.starts_with('-') ? bound : bound->expected(0, -1)->allow_extra_args();
}

std::string suggest_flag(const Options& options, const std::vector<std::string>& unexpected) {
  std::vector<std::string> flags;
  for (const Options::Option& option : options.all()) {
    for (const std::string_view name : split(option.names, ',')) flags.emplace_back(name);
  }
  for (const std::string& word : unexpected) {
    if (word.starts_with("--")) return did_you_mean(word.substr(0, word.find('=')), flags);
  }
  return {};
}

}  // namespace

bool parse_arguments(const Options& options, const CommandEntry& command, std::vector<std::string> arguments) {
  CLI::App app(std::string(command.summary), fmt::format("crosscheck {}", command.name));
  for (const Options::Option& option : options.all()) {
    CLI::Option* bound = bind_option(app, option)->required(option.required);
    if (option.choices.empty()) continue;
    bound->type_name(join(option.choices, "|"))->check([&option](const std::string& value) {
      const bool is_known = std::find(option.choices.begin(), option.choices.end(), value) != option.choices.end();
      return is_known ? std::string() : fmt::format("`{}` is not one of {}", value, join(option.choices, ", "));
    });
  }
  std::reverse(arguments.begin(), arguments.end());
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    print(fmt::format("{}\n\nExamples:\n  {}\n", trim(app.help()), replace_all(command.examples, "\n", "\n  ")));
    return false;
  } catch (const CLI::ParseError& error) {
    const std::string suggestion = suggest_flag(options, app.remaining());
    throw Error(error.what(), {},
                suggestion.empty() ? fmt::format("see `crosscheck {} --help`", command.name) : suggestion);
  }
  return true;
}

}  // namespace crosscheck::cli
