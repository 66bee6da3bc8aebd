#include "drift/output/writer.h"

#include <utility>

namespace crosscheck::drift {

Writer::Writer(std::unique_ptr<Format> format, std::function<void(std::string_view)> output)
    : format_(std::move(format)), output_(std::move(output)), pending_(format_->head()) {}

void Writer::add(const Assessment& assessment, std::string_view text) {
  constexpr std::size_t kWriteBytes = std::size_t{64} << 10;
  summary_.count(assessment);
  if (text.empty()) return;
  if (std::exchange(wrote_resource_, true)) pending_ += format_->separator();
  pending_ += text;
  if (pending_.size() < kWriteBytes) return;
  output_(pending_);
  pending_.clear();
}

void Writer::finish() { output_(std::exchange(pending_, {}) + format_->tail(summary_)); }

}  // namespace crosscheck::drift
