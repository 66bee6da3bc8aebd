#include "kcl/eval/evaluate.h"

#include <algorithm>
#include <tuple>

#include "kcl/eval/code/lowering.h"
#include "kcl/eval/machine/machine.h"
#include "kcl/eval/replay_faults.h"

namespace crosscheck::kcl {
namespace {

template <typename Branch>
void sort_by_place(std::vector<Branch>& branches, const Program& program) {
  // File ids depend on which thread read a file first, so files are ranked as the program lists them.
  std::vector<FileId> files;
  for (const Package& package : program.packages) {
    if (package.external) continue;
    for (const ProgramFile& file : package.files) files.push_back(file.id);
  }
  const auto place = [&](const Branch& branch) {
    return std::tuple(std::find(files.begin(), files.end(), branch.origin.file), branch.origin.offset);
  };
  std::stable_sort(branches.begin(), branches.end(),
                   [&](const Branch& a, const Branch& b) { return place(a) < place(b); });
}

}  // namespace

Executable::Executable(const Program& program) : code_(eval::Lowering::lower(program)) {}
Executable::Executable(Executable&&) noexcept = default;
Executable::~Executable() = default;

std::vector<BranchPoint> Executable::branch_points() const {
  std::vector<BranchPoint> points = code_->branches;
  sort_by_place(points, *code_->program);
  return points;
}

Evaluation evaluate(const Executable& executable, const EvaluateOptions& options) {
  const eval::Code& code = executable.code();
  std::vector<eval::IrregularRead> reads;
  Evaluation evaluation =
      eval::Machine::run(code, options, code.program->version, {.reads = options.explain_replays ? &reads : nullptr});
  if (!reads.empty()) evaluation.replay_faults = eval::find_replay_faults(code, options, evaluation, reads);
  if (!evaluation.branches.empty()) sort_by_place(evaluation.branches, *code.program);
  return evaluation;
}

}  // namespace crosscheck::kcl
