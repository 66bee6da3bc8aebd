#include <array>

#include "kcl/output/plan.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/support/handlebars.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

Value template_execute(Call& call) {
  const Value data = call.arg(1, "data").value_or(Value::dict(Dict::make(call.heap)));
  if (!data.is_config()) fail("the data of a template must be a dict");
  return call.string(render_handlebars(call.runtime, text_argument(call, 0, "template"),
                                       plan(for_output(call, data), {.sort_keys = true})));
}

constexpr auto kTemplateModule = std::to_array<LibraryEntry>({
    {{"execute", template_execute}, "(template: str, data?: {str:any}) -> str"},
    {{"html_escape", [](Call& c) { return c.string(handlebars_escape(text_argument(c, 0, "data"))); }},
     "(data: str) -> str"},
});

}  // namespace

Table template_module() { return kTemplateModule; }

}  // namespace crosscheck::kcl::stdlib
