#include "cli/terminal.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/error.h"
#include "base/files.h"
#include "cli/output_closed.h"
#include "report/write.h"

namespace crosscheck::cli {
namespace {

bool wants_color(int stream) {
  return ::isatty(stream) != 0 && environment_variable("NO_COLOR").empty() && environment_variable("TERM") != "dumb";
}

}  // namespace

void print(std::string_view text) {
  // Whole lines at a time, so that a large report is never held twice.
  constexpr std::size_t kPieceBytes = std::size_t{1} << 20;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n', kPieceBytes), text.size() - 1) + 1;
    print_verbatim(report::without_runner_commands(text.substr(0, end)));
    text.remove_prefix(end);
  }
}

void print_verbatim(std::string_view text) {
  if (text.empty()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    if (errno == EPIPE) throw OutputClosed();
    throw Error("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void print_diagnostic(std::string_view text) {
  const std::string safe = report::without_runner_commands(text);
  std::fwrite(safe.data(), 1, safe.size(), stderr);
}

void print_notice(std::string_view line) { print_diagnostic(report::printable(line) + '\n'); }

void print_findings(const report::Findings& findings, const Sources& sources) {
  const report::TextStyle style{.color = wants_color(STDERR_FILENO)};
  for (const report::Finding& finding : findings) {
    print_diagnostic((&finding == findings.data() ? "" : "\n") + report::write_finding(finding, sources, style));
  }
}

bool use_color() { return wants_color(STDOUT_FILENO); }

}  // namespace crosscheck::cli
