#include "compose/protocol.h"

namespace crosscheck::compose {

Response Response::to(const Request& request) { return {.desired = request.desired, .context = request.context}; }

Response Response::failure(std::string message, report::Findings findings) {
  return {.results = {{.severity = Result::Severity::kFatal, .message = std::move(message)}},
          .findings = std::move(findings)};
}

const Result* Response::fatal() const {
  for (const Result& result : results) {
    if (result.severity == Result::Severity::kFatal) return &result;
  }
  return nullptr;
}

}  // namespace crosscheck::compose
