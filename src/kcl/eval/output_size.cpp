#include "kcl/eval/output_size.h"

#include <fmt/core.h>

#include "kcl/eval/runtime_error.h"

namespace crosscheck::kcl {
namespace {

void add_output_size(const Value& value, std::size_t& bytes, int depth) {
  check_value_depth(depth);
  check_output_size(bytes += kOutputBytesPerValue + value.string_or_empty().size());
  if (value.is_list()) {
    for (const Slot& slot : value.as_list()) add_output_size(slot.value, bytes, depth + 1);
  } else if (value.is_config()) {
    for (const Entry& entry : value.as_dict()) {
      bytes += entry.key.text().size();
      add_output_size(entry.value, bytes, depth + 1);
    }
  }
}

}  // namespace

void refuse_vast_output() {
  throw LimitError(fmt::format("writing out this value takes more than the limit of {} MiB", kMaxOutputBytes >> 20U));
}

std::size_t output_size(const Value& value, std::size_t bytes) {
  add_output_size(value, bytes, 0);
  return bytes;
}

void pay_for_output(Heap& heap, const Value& value) {
  constexpr std::size_t kBytesWrittenPerStep = 8;
  heap.spend(output_size(value) / kBytesWrittenPerStep);
}

}  // namespace crosscheck::kcl
