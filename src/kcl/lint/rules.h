#pragma once

#include <string>

#include "kcl/lint/bindings.h"
#include "kcl/lint/lint.h"
#include "report/finding.h"

namespace crosscheck::kcl::lint {

report::Findings find_mutated_resources(PackageFiles package, const Bindings& bindings);
report::Findings find_dict_gets(PackageFiles package, const Bindings& bindings);

/// The source of a node for use in a message: `...` if it is long or has several lines.
std::string excerpt(const ast::Module& module, const ast::Node& node);

}  // namespace crosscheck::kcl::lint
