#pragma once

#include <string>
#include <vector>

#include "schema/batch.h"

/// The results of `schema check` in the forms of `crossplane resource validate`.
namespace crosscheck::cli {

struct SchemaTotals {
  std::size_t valid = 0;
  std::size_t invalid = 0;
  std::size_t missing = 0;
  std::size_t unchecked = 0;
};

SchemaTotals count_outcomes(const std::vector<schema::CheckedResource>& resources);

/// `4 resources: 1 missing schemas, 2 success cases, 1 failure cases`
std::string describe_totals(const SchemaTotals& totals);

std::string schema_results_text(const std::vector<schema::CheckedResource>& resources, bool skip_successes);
doc::Value schema_results_document(const std::vector<schema::CheckedResource>& resources);

}  // namespace crosscheck::cli
