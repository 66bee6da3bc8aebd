// A Python function's pyproject.toml, requirements.txt and uv.lock. The input is a checkout with the function in `f`.

#include "fuzz/target.h"

#include "compose/source/python_project.h"
#include "fuzz/files.h"

namespace crosscheck::fuzz {

void try_input(std::string_view input) {
  using enum compose::FunctionSource::Layout;
  const std::shared_ptr<FileSystem> files = checkout_of(document_in(input));
  for (const auto layout : {kPythonServer, kPythonModule}) {
    compose::PythonProgram program;
    if (!accepts([&] { program = compose::read_python_project(*files, {layout, kTop / "f"}); })) continue;
    for (const fs::path& folder : program.folders) require(is_under(folder, kTop), "a package lies in the checkout");
    program.requirements.merge(program.constraints);
    for (const std::string& line : program.requirements)
      require(!line.starts_with('-') && line.find_first_of("/\\:@\r\n") == std::string::npos,
              "pip is given no option, path or URL");
  }
}

}  // namespace crosscheck::fuzz
