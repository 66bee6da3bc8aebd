#include "checks/loose_kcl.h"

#include <algorithm>
#include <set>

#include "base/file_system.h"
#include "kcl/engine.h"
#include "kcl/program/loader.h"
#include "kcl/program/paths.h"

namespace crosscheck::checks {

std::map<fs::path, std::vector<fs::path>> loose_kcl(const analysis::Analysis& analysis,
                                                    const std::vector<fs::path>& files,
                                                    const std::vector<fs::path>& modules) {
  std::set<std::string> taken(modules.begin(), modules.end());
  for (const compose::LocalModule& module : analysis.workspace().modules) taken.insert(module.folder.native());
  std::map<fs::path, std::vector<fs::path>> folders;
  for (const fs::path& file : files) {
    fs::path place = file;
    while (place.has_relative_path() && !taken.contains(place.native())) place = place.parent_path();
    if (place.has_relative_path() || !kcl::is_code_file(file.filename())) continue;
    if (analysis.compositions_running(file).empty() && analysis.compositions_running(file.parent_path()).empty())
      folders[file.parent_path()].push_back(file);
  }
  return folders;
}

Work compile_loose_kcl(const analysis::Analysis& analysis, const std::vector<fs::path>& files) {
  Work work;
  try {
    kcl::CompileRequest request = analysis.compile_request_for(files.front().parent_path());
    request.inputs = files;
    const kcl::CompileResult together = analysis.engine().compile(request);
    report::Findings findings;
    // They may be one program or several, so only what is wrong either way counts.
    for (std::size_t i = 0; !together.module && i < files.size(); ++i) {
      request.inputs = {files[i]};
      for (report::Finding& finding : analysis.engine().compile(request).findings) {
        const auto is_same = [&](const report::Finding& other) { return other.origin == finding.origin; };
        // The check of the format reports a syntax error, and whoever runs the code may supply its imports.
        if (finding.is(kcl::kSyntaxRule) || finding.is(kcl::kImportRule) || finding.is(kcl::kMissingDependencyRule))
          break;
        if (std::none_of(together.findings.begin(), together.findings.end(), is_same)) continue;
        finding.severity = report::Severity::kWarning;
        findings.push_back(std::move(finding));
      }
    }
    work.add(report::CriterionId::kNone, std::move(findings));
  } catch (const Error&) {
    // The check of the format reports a file that cannot be read.
  }
  return work;
}

}  // namespace crosscheck::checks
