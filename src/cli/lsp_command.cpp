#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "base/interrupts.h"
#include "cli/analysis_options.h"
#include "cli/commands.h"
#include "crosscheck/version.h"
#include "lsp/server.h"

namespace crosscheck::cli {
namespace {

// An editor that has stopped reading closes our input too, which ends the server.
void write_to_editor(std::string_view bytes) {
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  std::fflush(stdout);
}

class LspCommand : public Command {
 public:
  void declare(Options& options) override {
    analysis_.declare_flags(options);
    options.add_path("--baseline", &baseline_, "Show only the findings that this file does not know");
    options.add("--allow-hooks", &allow_hooks_, "Run the shell hooks of xprin suites at each save, with your rights");
    options.add("--stdio", &ignored_, "Accepted for the editors that pass it, and ignored");
  }

  int run(Sources& sources) override {
    lsp::Server server({sources.files().over(disk_store()), analysis_.options(), baseline_, allow_hooks_},
                       library_version(), write_to_editor);
    std::array<char, 1 << 16> bytes{};
    for (bool goes_on = true; goes_on;) {
      const ssize_t count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
      goes_on =
          count > 0 ? server.receive({bytes.data(), static_cast<std::size_t>(count)}) : count < 0 && errno == EINTR;
    }
    // Nobody wants the rest of a download now.
    if (!server.finish()) end_at_once(server.exit_status());
    return server.exit_status();
  }

 private:
  AnalysisOptions analysis_;
  std::string baseline_;
  bool allow_hooks_ = false;
  bool ignored_ = false;
};

}  // namespace

std::unique_ptr<Command> make_lsp_command() { return std::make_unique<LspCommand>(); }

}  // namespace crosscheck::cli
