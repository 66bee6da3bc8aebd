#include "assist/requests.h"

#include "doc/yaml.h"
#include "schema/engine/compile.h"

namespace crosscheck::assist {
namespace {

constexpr std::string_view kOwnSchemas = R"(
object:
  type: object
  properties: &identity
    apiVersion: {type: string}
    kind: {type: string}
    metadata: {type: object}
parts:
  - &object
    type: object
    properties: {<<: *identity, spec: {type: object}, status: {type: object}}
  - &observed-xr {<<: *object, x-holds: xr, description: "The XR as the cluster has it, with its defaults."}
  - &desired-xr {<<: *object, x-holds: xr, description: What the earlier steps have set of the XR.}
  - &resource {<<: *object, x-holds: resource, description: The composed resource.}
  - &details {type: object, description: "Its connection details, in base64."}
  - &ready {type: string, description: Whether an earlier step has marked it as ready.}
  - &context
    type: object
    description: What the earlier steps have passed on.
    properties:
      apiextensions.crossplane.io/environment:
        {type: object, x-holds: environment, description: "The data of the EnvironmentConfigs, merged."}
      apiextensions.crossplane.io/extra-resources:
        {type: object, description: The objects that an earlier step has asked for.}
  - &observed {type: object, x-holds: resources, description: "The composed resources that exist, by composition key."}
  - &desired {type: object, x-holds: resources, description: "What the earlier steps compose, by composition key."}
  - &asked {type: object, description: "The objects that this step has asked for, by the name of the requirement."}
kcl:
  type: object
  description: What function-kcl gives to the code.
  properties:
    oxr: *observed-xr
    dxr: *desired-xr
    ctx: *context
    ocds:
      <<: *observed
      additionalProperties: {type: object, properties: {Resource: *resource, ConnectionDetails: *details}}
    dcds:
      <<: *desired
      additionalProperties: {type: object, properties: {Resource: *resource, Ready: *ready}}
    extraResources: &kcl-matches
      <<: *asked
      additionalProperties: {type: array, items: {type: object, properties: {Resource: *object}}}
    requiredResources: *kcl-matches
template:
  type: object
  description: The request that function-go-templating was sent.
  properties:
    observed:
      type: object
      description: What the cluster has.
      properties:
        composite: {type: object, properties: {resource: *observed-xr, connectionDetails: *details}}
        resources:
          <<: *observed
          additionalProperties: {type: object, properties: {resource: *resource, connectionDetails: *details}}
    desired:
      type: object
      description: What the earlier steps ask for.
      properties:
        composite: {type: object, properties: {resource: *desired-xr, connectionDetails: *details}}
        resources:
          <<: *desired
          additionalProperties: {type: object, properties: {resource: *resource, ready: *ready}}
    context: *context
    extraResources: &template-matches
      <<: *asked
      additionalProperties:
        type: object
        properties: {items: {type: array, items: {type: object, properties: {resource: *object}}}}
    requiredResources: *template-matches
    credentials: {type: object, description: "The step's credentials, by name."}
    input: {type: object, description: The step's input.}
)";

OwnSchema own_schema(std::string_view name) {
  doc::Value written = doc::parse_yaml_document(kOwnSchemas)[name];
  return {written, schema::compile_schema(written, schema::Dialect::kCustomResource)};
}

}  // namespace

const OwnSchema& kcl_params_schema() {
  static const OwnSchema kSchema = own_schema("kcl");
  return kSchema;
}

const OwnSchema& template_data_schema() {
  static const OwnSchema kSchema = own_schema("template");
  return kSchema;
}

const OwnSchema& any_object_schema() {
  static const OwnSchema kSchema = own_schema("object");
  return kSchema;
}

}  // namespace crosscheck::assist
