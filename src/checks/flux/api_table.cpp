#include "checks/flux/api_table.h"

#include <algorithm>

namespace crosscheck::checks {
namespace {

struct FluxType {
  std::string_view name;
  std::string_view fields;
};

constexpr FluxKind kFluxKinds[] = {
    {"kustomize.toolkit.fluxcd.io/v1", "Kustomization",
     "buildMetadata=[]originAnnotations|transformerAnnotations commonMetadata=CommonMetadata components=[]text "
     "decryption=Decryption deletionPolicy=MirrorPrune|Delete|WaitForTermination|Orphan dependsOn=[]Dependency "
     "force=bool healthCheckExprs=[]HealthCheckExpr healthChecks=[]ObjectRef ignore=[]Ignore "
     "ignoreMissingComponents=bool images=[]Image interval!=duration kubeConfig=KubeConfig namePrefix=text:1-200 "
     "nameSuffix=text:1-200 patches=[]Patch path postBuild=PostBuild prune!=bool retryInterval=duration "
     "serviceAccountName sourceRef!=SourceRef suspend=bool targetNamespace=text:1-63 timeout=duration wait=bool"},
    {"helm.toolkit.fluxcd.io/v2", "HelmRelease",
     "chart=Chart chartRef=ChartRef commonMetadata=CommonMetadata dependsOn=[]Dependency driftDetection=DriftDetection "
     "healthCheckExprs=[]HealthCheckExpr install=Install interval!=duration kubeConfig=KubeConfig maxHistory=int "
     "persistentClient=bool postRenderStrategy=nohooks|combined|separate postRenderers=[]PostRenderer "
     "releaseName=text:1-53 rollback=Rollback serviceAccountName=text:1-253 storageNamespace=text:1-63 suspend=bool "
     "targetNamespace=text:1-63 test=Test timeout=duration uninstall=Uninstall upgrade=Upgrade values=any "
     "valuesFrom=[]ValuesFrom waitStrategy=WaitStrategy"},
    {"source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator",
     "artifacts!=[]Artifact commonMetadata=CommonMetadata pathPattern=~^@([a-z0-9]([a-z0-9_-]*[a-z0-9])?)/(.*)$ "
     "sources!=[]ArtifactSource"},
    {"source.toolkit.fluxcd.io/v1", "Bucket",
     "bucketName! certSecretRef=Named endpoint! ignore insecure=bool interval!=duration prefix "
     "provider=generic|aws|gcp|azure proxySecretRef=Named region secretRef=Named serviceAccountName sts=Sts "
     "suspend=bool timeout=timeout"},
    {"source.toolkit.fluxcd.io/v1", "ExternalArtifact", "sourceRef=ObjectRef"},
    {"source.toolkit.fluxcd.io/v1", "GitRepository",
     "ignore include=[]Include interval!=duration provider=generic|aws|azure|github proxySecretRef=Named "
     "recurseSubmodules=bool ref=GitRepositoryRef secretRef=Named serviceAccountName sparseCheckout=[]text "
     "suspend=bool timeout=timeout url!=~^(http|https|ssh)://.*$ verify=GitRepositoryVerify"},
    {"source.toolkit.fluxcd.io/v1", "HelmChart",
     "chart! ignoreMissingValuesFiles=bool interval!=duration reconcileStrategy=ChartVersion|Revision "
     "sourceRef!=HelmChartSourceRef suspend=bool valuesFiles=[]text verify=HelmChartVerify version"},
    {"source.toolkit.fluxcd.io/v1", "HelmRepository",
     "accessFrom=AccessFrom certSecretRef=Named insecure=bool interval=duration passCredentials=bool "
     "provider=generic|aws|azure|gcp secretRef=Named suspend=bool timeout=timeout type=default|oci "
     "url!=~^(http|https|oci)://.*$"},
    {"source.toolkit.fluxcd.io/v1", "OCIRepository",
     "certSecretRef=Named ignore insecure=bool interval=duration layerSelector=LayerSelector "
     "provider=generic|aws|azure|gcp proxySecretRef=Named ref=OciRef secretRef=Named serviceAccountName suspend=bool "
     "timeout=timeout url=~^oci://.*$ verify=Verify"},
    {"image.toolkit.fluxcd.io/v1", "ImagePolicy",
     "digestReflectionPolicy=Always|IfNotPresent|Never filterTags=FilterTags imageRepositoryRef!=ImageRepositoryRef "
     "interval=duration policy!=Policy suspend=bool"},
    {"image.toolkit.fluxcd.io/v1", "ImageRepository",
     "accessFrom=AccessFrom certSecretRef=Named exclusionList=[]text image! insecure=bool interval!=duration "
     "provider=generic|aws|azure|gcp proxySecretRef=Named secretRef=Named serviceAccountName=text:0-253 suspend=bool "
     "timeout=timeout"},
    {"image.toolkit.fluxcd.io/v1", "ImageUpdateAutomation",
     "git=Git interval!=duration policySelector=PolicySelector sourceRef!=GitSourceRef suspend=bool update=Update"},
    {"notification.toolkit.fluxcd.io/v1", "Alert",
     "eventMetadata={}text eventSeverity=info|error eventSources!=[]EventSource exclusionList=[]text "
     "inclusionList=[]text providerRef!=Named suspend=bool"},
    {"notification.toolkit.fluxcd.io/v1beta3", "Alert",
     "eventMetadata={}text eventSeverity=info|error eventSources!=[]EventSource exclusionList=[]text "
     "inclusionList=[]text providerRef!=Named summary=text:0-255 suspend=bool"},
    {"notification.toolkit.fluxcd.io/v1", "Provider",
     "address=text:0-2048 certSecretRef=Named channel=text:0-2048 commitStatusExpr proxySecretRef=Named "
     "secretRef=Named serviceAccountName suspend=bool timeout=timeout "
     "type!=slack|discord|msteams|rocket|generic|generic-hmac|github|gitlab|gitea|giteapullrequestcomment|"
     "bitbucketserver|bitbucket|azuredevops|googlechat|googlepubsub|webex|sentry|azureeventhub|telegram|lark|matrix|"
     "opsgenie|alertmanager|grafana|githubdispatch|githubpullrequestcomment|gitlabmergerequestcomment|pagerduty|"
     "datadog|nats|zulip|otel|zoom|incident.io|mastodon username=text:0-2048"},
    {"notification.toolkit.fluxcd.io/v1beta3", "Provider",
     "address=text:0-2048 certSecretRef=Named channel=text:0-2048 commitStatusExpr interval=duration proxy=text:0-2048 "
     "proxySecretRef=Named secretRef=Named serviceAccountName suspend=bool timeout=timeout "
     "type!=slack|discord|msteams|rocket|generic|generic-hmac|github|gitlab|gitea|giteapullrequestcomment|"
     "bitbucketserver|bitbucket|azuredevops|googlechat|googlepubsub|webex|sentry|azureeventhub|telegram|lark|matrix|"
     "opsgenie|alertmanager|grafana|githubdispatch|githubpullrequestcomment|gitlabmergerequestcomment|pagerduty|"
     "datadog|nats|zulip|otel|zoom|incident.io|mastodon username=text:0-2048"},
    {"notification.toolkit.fluxcd.io/v1", "Receiver",
     "events=[]text interval=duration oidcProviders=[]OidcProvider resourceFilter resources!=[]ReceiverResource "
     "secretRef=Named suspend=bool "
     "type!=generic|generic-hmac|generic-oidc|github|gitlab|bitbucket|harbor|dockerhub|quay|gcr|nexus|acr|cdevents"},
};

constexpr FluxType kFluxTypes[] = {
    {"AccessFrom", "namespaceSelectors!=[]NamespaceSelector"},
    {"Artifact",
     "copy!=[]Copy name!=text:1-253 originRevision=~^@([a-z0-9]([a-z0-9_-]*[a-z0-9])?)$ "
     "revision=~^@([a-z0-9]([a-z0-9_-]*[a-z0-9])?)$"},
    {"ArtifactSource",
     "alias!=~^[a-z0-9]([a-z0-9_-]*[a-z0-9])?$ kind!=Bucket|GitRepository|OCIRepository|HelmChart|ExternalArtifact "
     "name!=~^[a-z0-9]([a-z0-9-]*[a-z0-9])?$ namespace=~^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"},
    {"Author", "email! name"},
    {"Chart", "kind=HelmChart|OCIRepository metadata=CommonMetadata spec!=ChartSpec"},
    {"ChartRef", "apiVersion kind!=OCIRepository|HelmChart|ExternalArtifact name!=text:1-253 namespace=text:1-63"},
    {"ChartSourceRef", "apiVersion kind!=HelmRepository|GitRepository|Bucket name!=text:1-253 namespace=text:1-63"},
    {"ChartSpec",
     "certSecretRef=Named chart=text:1-2048 ignore ignoreMissingValuesFiles=bool insecure=bool interval=duration "
     "layerSelector=LayerSelector provider=generic|aws|azure|gcp proxySecretRef=Named "
     "reconcileStrategy=ChartVersion|Revision ref=OciRef secretRef=Named serviceAccountName sourceRef=ChartSourceRef "
     "suspend=bool timeout=timeout url=~^oci://.*$ valuesFiles=[]text verify=Verify version"},
    {"Checkout", "ref!=GitRepositoryRef"},
    {"Commit", "author!=Author messageTemplate messageTemplateValues={}text signingKey=SigningKey"},
    {"CommonMetadata", "annotations={}text labels={}text"},
    {"Copy",
     "exclude=[]text from!=~^@([a-z0-9]([a-z0-9_-]*[a-z0-9])?)/(.*)$ strategy=Overwrite|Merge|Extract "
     "to!=~^@(artifact)/(.*)$"},
    {"Decryption", "provider!=sops| secretRef=Named serviceAccountName"},
    {"Dependency", "name! namespace readyExpr"},
    {"DriftDetection", "ignore=[]Ignore mode=enabled|warn|disabled"},
    {"EventSource",
     "apiVersion "
     "kind!=Bucket|GitRepository|Kustomization|HelmRelease|HelmChart|HelmRepository|ImageRepository|ImagePolicy|"
     "ImageUpdateAutomation|OCIRepository|ArtifactGenerator|ExternalArtifact matchLabels={}text name!=text:1-253 "
     "namespace=text:1-253"},
    {"Filter", "exclude=bool name!=text:1-253"},
    {"FilterTags", "extract pattern"},
    {"Git", "checkout=Checkout commit!=Commit push=Push"},
    {"GitRepositoryRef", "branch commit name semver tag"},
    {"GitRepositoryVerify", "mode=head|HEAD|Tag|TagAndHEAD secretRef!=Named"},
    {"GitSourceRef", "apiVersion kind=GitRepository| name! namespace"},
    {"HealthCheckExpr", "apiVersion! current! failed inProgress kind"},
    {"HelmChartSourceRef", "apiVersion kind!=HelmRepository|GitRepository|Bucket name!"},
    {"HelmChartVerify", "matchOIDCIdentity=[]MatchOIDCIdentity provider=cosign|notation secretRef=Named"},
    {"Ignore", "paths!=[]text target=Target"},
    {"Image", "digest name! newName newTag"},
    {"ImageRepositoryRef", "name! namespace"},
    {"Include", "fromPath repository!=Named toPath"},
    {"Install",
     "crds=Skip|Create|CreateReplace createNamespace=bool disableHooks=bool disableOpenAPIValidation=bool "
     "disableSchemaValidation=bool disableTakeOwnership=bool disableWait=bool disableWaitForJobs=bool "
     "remediation=Remediation replace=bool serverSideApply=bool skipCRDs=bool strategy=Strategy timeout=duration"},
    {"KubeConfig", "configMapRef=Named secretRef=SecretRef"},
    {"Kustomize", "images=[]Image patches=[]Patch"},
    {"LayerSelector", "mediaType operation=extract|copy"},
    {"MatchExpression", "key! operator! values=[]text"},
    {"MatchOIDCIdentity", "issuer! subject!"},
    {"Named", "name!"},
    {"NamespaceSelector", "matchLabels={}text"},
    {"ObjectRef", "apiVersion kind! name! namespace"},
    {"OciRef", "digest semver semverFilter tag"},
    {"OidcProvider", "audience issuerURL!=~^https?:// validations!=[]Validation variables=[]Variable"},
    {"Order", "order=asc|desc"},
    {"Patch", "patch! target=Target"},
    {"Policy", "alphabetical=Order numerical=Order semver=Semver"},
    {"PolicySelector", "matchExpressions=[]MatchExpression matchLabels={}text"},
    {"PostBuild", "substitute={}text substituteFrom=[]SubstituteFrom substituteStrategy=WithVariables|Always"},
    {"PostRenderer", "kustomize=Kustomize"},
    {"Push", "branch options={}text refspec"},
    {"ReceiverResource",
     "apiVersion filter "
     "kind!=Bucket|GitRepository|Kustomization|HelmRelease|HelmChart|HelmRepository|ImageRepository|ImagePolicy|"
     "ImageUpdateAutomation|OCIRepository|ArtifactGenerator|ExternalArtifact matchLabels={}text name!=text:1-253 "
     "namespace=text:1-253"},
    {"Remediation", "ignoreTestFailures=bool remediateLastFailure=bool retries=int"},
    {"Rollback",
     "cleanupOnFail=bool disableHooks=bool disableWait=bool disableWaitForJobs=bool force=bool recreate=bool "
     "serverSideApply=enabled|disabled|auto timeout=duration"},
    {"SecretRef", "key name!"},
    {"Semver", "range!"},
    {"SigningKey", "secretRef!=Named type=gpg|ssh"},
    {"SourceRef", "apiVersion kind!=OCIRepository|GitRepository|Bucket|ExternalArtifact name! namespace"},
    {"Strategy", "name!=RemediateOnFailure|RetryOnFailure retryInterval=duration"},
    {"Sts", "certSecretRef=Named endpoint!=~^(http|https)://.*$ provider!=aws|ldap secretRef=Named"},
    {"SubstituteFrom", "kind!=Secret|ConfigMap name!=text:1-253 optional=bool"},
    {"Target", "annotationSelector group kind labelSelector name namespace version"},
    {"Test", "enable=bool filters=[]Filter ignoreFailures=bool timeout=duration"},
    {"Uninstall",
     "deletionPropagation=background|foreground|orphan disableHooks=bool disableWait=bool keepHistory=bool "
     "timeout=duration"},
    {"Update", "path strategy=Setters|"},
    {"Upgrade",
     "chartNameChangeStrategy=InPlaceUpdate|Reinstall cleanupOnFail=bool crds=Skip|Create|CreateReplace "
     "disableHooks=bool disableOpenAPIValidation=bool disableSchemaValidation=bool disableTakeOwnership=bool "
     "disableWait=bool disableWaitForJobs=bool force=bool preserveValues=bool remediation=UpgradeRemediation "
     "serverSideApply=enabled|disabled|auto strategy=Strategy timeout=duration"},
    {"UpgradeRemediation", "ignoreTestFailures=bool remediateLastFailure=bool retries=int strategy=rollback|uninstall"},
    {"Validation", "expression! message!"},
    {"ValuesFrom",
     "kind!=Secret|ConfigMap literal=bool name!=text:1-253 optional=bool "
     "targetPath=~^([a-zA-Z0-9_\\-.\\\\\\/]|\\[[0-9]{1,5}\\])+$ valuesKey=~^[\\-._a-zA-Z0-9]+$"},
    {"Variable", "expression! name!"},
    {"Verify",
     "matchOIDCIdentity=[]MatchOIDCIdentity provider=cosign|notation secretRef=Named trustedRootSecretRef=Named"},
    {"WaitStrategy", "name!=poller|legacy"},
};

constexpr FluxRule kFluxRules[] = {
    {"HelmRelease", "has(self.chart) != has(self.chartRef)", "give exactly one of chart and chartRef"},
    {"Chart",
     "self.?kind.orValue('') == 'OCIRepository' ? has(self.spec.url) && !has(self.spec.chart) && "
     "!has(self.spec.sourceRef) : has(self.spec.chart) && has(self.spec.sourceRef) && !has(self.spec.url)",
     "give chart and sourceRef, or only url for the kind OCIRepository"},
    {"KubeConfig", "has(self.secretRef) != has(self.configMapRef)", "give exactly one of secretRef and configMapRef"},
    {"Strategy", "self.name == 'RetryOnFailure' || !has(self.retryInterval)",
     "only RetryOnFailure has a retryInterval"},
    {"Bucket", "!(has(self.serviceAccountName) && has(self.secretRef))",
     "give at most one of secretRef and serviceAccountName"},
    {"GitRepository", "self.?provider.orValue('') in ['aws', 'azure'] || !has(self.serviceAccountName)",
     "only the providers aws and azure take a serviceAccountName"},
    {"HelmChart", "self.sourceRef.kind == 'HelmRepository' || !has(self.verify)",
     "only a chart of a HelmRepository can be verified"},
    {"ImagePolicy", "has(self.interval) == (self.?digestReflectionPolicy.orValue('') == 'Always')",
     "interval and the digestReflectionPolicy Always go together"},
    {"Receiver", "self.type == 'generic-oidc' ? has(self.oidcProviders) && !has(self.secretRef) : has(self.secretRef)",
     "give oidcProviders for the type generic-oidc, and secretRef for any other"},
};

}  // namespace

std::span<const FluxKind> flux_kinds() { return kFluxKinds; }

std::span<const FluxRule> flux_rules() { return kFluxRules; }

std::string_view flux_type(std::string_view name) {
  const auto* const found = std::find_if(std::begin(kFluxTypes), std::end(kFluxTypes),
                                         [&](const FluxType& type) { return type.name == name; });
  return found == std::end(kFluxTypes) ? std::string_view() : found->fields;
}

}  // namespace crosscheck::checks
