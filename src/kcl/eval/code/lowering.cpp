#include "kcl/eval/code/lowering.h"

#include "kcl/eval/library.h"

namespace crosscheck::kcl::eval {

std::unique_ptr<Code> Lowering::lower(const Program& program) {
  auto code = std::make_unique<Code>();
  code->program = &program;
  code->packages.resize(program.packages.size());
  Lowering lowering(program, *code);
  lowering.declarations_.resize(program.packages.size());
  for (std::size_t package = 0; package < program.packages.size(); ++package) lowering.declare(package);
  for (std::size_t package = 0; package < program.packages.size(); ++package) lowering.lower_package(package);
  code->schema_count = lowering.schema_packages_.size();
  return code;
}

Name* Lowering::intern(std::string_view text) {
  Name*& name = names_[text];
  if (name == nullptr) {
    name = code_.heap.make<Name>(Key(text), static_cast<std::uint32_t>(code_.names.size()));
    name->string_method = find_string_method(text, program_.version);
    if (const NativeFunction* builtin = find_builtin(text, program_.version)) {
      name->builtin = Value::function(code_.heap.make<Function>(builtin));
    }
    code_.names.push_back(name);
  }
  return name;
}

}  // namespace crosscheck::kcl::eval
