#include "cli/man_page.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/embedded_files.h"
#include "cli/trust.h"
#include "crosscheck/version.h"

namespace crosscheck::cli {
namespace {

// Text that roff prints as it is, even at the start of a line, and that can be pasted into a shell.
std::string roff_text(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      case '~':
        escaped += "\\(ti";
        break;
      case '\n':
        escaped += ' ';
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string roff_positional(const Options::Option& option) {
  const bool is_list = std::holds_alternative<std::vector<std::string>*>(option.target);
  const std::string name = fmt::format("\\fI{}\\fR{}", roff_text(option.names), is_list ? "..." : "");
  return option.required ? name : '[' + name + ']';
}

std::string roff_option(const Options::Option& option) {
  const bool is_flag = option.names.starts_with('-');
  std::string heading =
      fmt::format("\\f{}{}\\fR", is_flag ? 'B' : 'I', roff_text(replace_all(option.names, ",", ", ")));
  if (!option.choices.empty()) {
    heading += ' ' + roff_text(join(option.choices, "|"));
  } else if (is_flag && !std::holds_alternative<bool*>(option.target)) {
    heading += std::holds_alternative<std::int64_t*>(option.target) ? " \\fINUMBER\\fR" : " \\fIVALUE\\fR";
  }
  return fmt::format(".TP\n{}\n{}{}\n", heading, roff_text(option.help),
                     is_flag && option.required ? " (required)" : "");
}

std::string roff_command(const CommandEntry& entry) {
  const std::unique_ptr<Command> command = entry.make();
  const Declared declared(*command);
  const Options& options = declared.options();
  std::string synopsis;
  std::string positionals;
  std::string flags;
  for (const Options::Option& option : options.all()) {
    const bool is_flag = option.names.starts_with('-');
    if (!is_flag) synopsis += ' ' + roff_positional(option);
    (is_flag ? flags : positionals) += roff_option(option);
  }
  std::string examples;
  for (const std::string_view line : split_lines(entry.examples)) examples += roff_text(line) + '\n';
  return fmt::format(".SS \"crosscheck {}\\fR{}\"\n{}.\n.IP\n.EX\n{}.EE\n{}{}", entry.name, synopsis,
                     roff_text(entry.summary), examples, positionals, flags);
}

}  // namespace

std::string man_page() {
  std::string commands;
  for (const CommandEntry& entry : all_commands()) commands += roff_command(entry);
  return replace_all(replace_all(embedded_file("crosscheck.1.in"), "@VERSION@", library_version()), "@COMMANDS@\n",
                     commands);
}

}  // namespace crosscheck::cli
