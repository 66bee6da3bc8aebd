#include "crosscheck/validate.h"

#include <fmt/core.h>

#include "base/files.h"
#include "library/public_forms.h"
#include "report/write.h"
#include "validate/validate.h"
#include "workspace/layout.h"

namespace crosscheck::validate {
namespace {

Result validate_request(const Request& request, Sources& sources) {
  if (std::error_code ignored; !fs::exists(request.path, ignored))
    throw Error(fmt::format("`{}` does not exist", request.path.native()));
  const workspace::Request wanted{.path = workspace::normal_path(request.path)};
  const fs::path config_file = request.config_file.empty() ? fs::path() : fs::absolute(request.config_file);
  const workspace::Workspace workspace = workspace::open_workspace(wanted, config_file, sources);
  const workspace::Scope scope = workspace::narrow(workspace, wanted);
  const Options options{.policy = {.repository = workspace.config.root, .custom_rules = workspace.config.rules},
                        .offline = request.offline};

  report::Report report = validate(Session(workspace, scope.path, options, sources), scope);
  report.findings = report::merge_findings(std::move(report.findings), sources);
  report.ok = report::passes(report, {});
  return {.ok = report.ok,
          .findings = library::public_findings(report.findings, sources),
          .json = report::write_report(report, report::Format::kJson, sources),
          .text = report::write_report(report, report::Format::kText, sources)};
}

}  // namespace

Result run(const Request& request) {
  Sources sources;
  try {
    return validate_request(request, sources);
  } catch (const Error& error) {
    throw library::public_error(error, sources);
  }
}

}  // namespace crosscheck::validate
