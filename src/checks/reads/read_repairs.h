#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "checks/reads/gaps.h"
#include "schema/catalog.h"

namespace crosscheck::checks {

/// The repair that reads `name` in place of the last of `steps`, if that is written on the line of its origin. It is
/// never safe: the read may work today, by finding nothing.
std::vector<Repair> repairs_of_step(std::span<const doc::ReadStep> steps, std::string_view name,
                                    const Sources& sources);

/// The same for the near name that a gap in `path` suggests.
std::vector<Repair> repairs_of_gap(const Gap& gap, const doc::ReadPath& path, const Sources& sources);

/// A patch writes a key with its whole path, so the repair of an unknown field must look along that.
void repair_patched_fields(schema::Verdict& verdict, const Sources& sources);

}  // namespace crosscheck::checks
