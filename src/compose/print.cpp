#include "compose/print.h"

#include "base/encoding.h"
#include "compose/objects/go_values.h"
#include "compose/objects/metadata.h"

namespace crosscheck::compose {
namespace {

doc::Value full_xr(const RenderResult& result, Release crossplane) {
  if (runs_reconciler(crossplane)) {
    doc::Value merged = result.input_xr;
    merge_like_mergo(merged, result.xr);
    return merged;
  }
  if (!result.input_xr.has("spec")) {
    throw Error("cannot get composite resource spec: spec: no such field", result.input_xr.place());
  }
  doc::Value xr = result.xr;
  for (const char* field : {"spec", "metadata"}) xr.set(field, result.input_xr[field]);
  return xr;
}

doc::Value connection_details_document(const SecretData& details) {
  doc::Value data = doc::Value::map();
  for (const auto& [key, bytes] : details) data.set(key, base64_encode(bytes));
  return doc::Value::map({{"apiVersion", kRenderApiVersion}, {"kind", "ConnectionDetails"}, {"data", std::move(data)}});
}

}  // namespace

std::vector<doc::Value> printed_documents(const RenderResult& result, Release crossplane, const PrintOptions& options) {
  std::vector<doc::Value> documents = {options.full_xr ? full_xr(result, crossplane) : result.xr};
  for (const ComposedResource& resource : result.resources) {
    documents.push_back(resource.object);
    if (runs_reconciler(crossplane)) normalize_conditions(documents.back());
  }
  if (options.function_results) {
    documents.insert(documents.end(), result.result_documents.begin(), result.result_documents.end());
  }
  if (options.context) {
    documents.push_back(doc::Value::map({{"apiVersion", kRenderApiVersion},
                                         {"kind", "Context"},
                                         {"fields", result.context.is_map() ? result.context : doc::Value::map()}}));
  }
  if (options.connection_details) documents.push_back(connection_details_document(result.connection_details));
  return documents;
}

}  // namespace crosscheck::compose
