#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "cli/command.h"

namespace crosscheck::cli {

struct CommandEntry {
  std::string_view name;  ///< One word, or a group and a word: `kcl run`.
  std::string_view summary;
  std::string_view examples;  ///< Shell commands, one on each line, for `--help` and the man page.
  std::unique_ptr<Command> (*make)();
};

std::span<const CommandEntry> all_commands();

std::unique_ptr<Command> make_validate_command();
std::unique_ptr<Command> make_test_command();
std::unique_ptr<Command> make_merge_command();
std::unique_ptr<Command> make_deliver_plan_command();
std::unique_ptr<Command> make_deliver_apply_command();
std::unique_ptr<Command> make_deliver_status_command();
std::unique_ptr<Command> make_deliver_destroy_command();
std::unique_ptr<Command> make_deliver_import_command();
std::unique_ptr<Command> make_deliver_export_command();
std::unique_ptr<Command> make_explain_command();
std::unique_ptr<Command> make_diff_command();
std::unique_ptr<Command> make_explore_command();
std::unique_ptr<Command> make_drift_command();
std::unique_ptr<Command> make_inspect_command();
std::unique_ptr<Command> make_render_command();
std::unique_ptr<Command> make_why_command();
std::unique_ptr<Command> make_lsp_command();
std::unique_ptr<Command> make_lint_command();
std::unique_ptr<Command> make_kcl_fmt_command();
std::unique_ptr<Command> make_kcl_run_command();
std::unique_ptr<Command> make_kcl_test_command();
std::unique_ptr<Command> make_schema_check_command();
std::unique_ptr<Command> make_schema_pull_command();
std::unique_ptr<Command> make_schema_lock_command();
std::unique_ptr<Command> make_init_command();
std::unique_ptr<Command> make_completion_command();

}  // namespace crosscheck::cli
