{{/* tofu-controller's values name its own images, which cannot run nigari. Its stock images give way to ours. */}}

{{- define "nigari.isUpstreamRepository" -}}
{{- if regexMatch "^ghcr\\.io/(flux-iac|weaveworks)/(tofu-controller|tf-controller|tf-runner)$" (toString .) }}true{{ end -}}
{{- end }}

{{/* Whether `image`, a repository and a tag, has a tag of tofu-controller's. Takes root and image. */}}
{{- define "nigari.hasUpstreamTag" -}}
{{- $tag := .image.tag | default "" | toString -}}
{{- $isRelease := and (regexMatch "^v0\\.1[3-9]\\.[0-9]+" $tag) (not (hasPrefix (print "v" .root.Chart.AppVersion) $tag)) -}}
{{- if and $tag (or $isRelease (include "nigari.isUpstreamRepository" .image.repository)) }}true{{ end -}}
{{- end }}

{{- define "nigari.repository" -}}
{{- $given := .Values.image.repository -}}
{{- if include "nigari.isUpstreamRepository" $given -}}
{{ index .Chart.Annotations "nigari.dev/image" }}
{{- else if regexMatch "(^|/)(tofu|tf)-controller$" $given -}}
{{- fail (printf "image.repository: %s is a copy of tofu-controller's image. Set it to a repository that holds nigari's image." $given) -}}
{{- else -}}
{{ $given }}
{{- end -}}
{{- end }}

{{- define "nigari.image" -}}
{{- $isUpstream := include "nigari.hasUpstreamTag" (dict "root" . "image" .Values.image) -}}
{{ include "nigari.repository" . }}:{{ ternary .Values.image.tag "" (not $isUpstream) | default .Chart.AppVersion }}
{{- end }}

{{/* An image with tools of its own is refused: plans that need those tools would fail on the stock image. */}}
{{- define "nigari.runnerImage" -}}
{{- $given := .Values.runner.image | default dict -}}
{{- $cure := "Build the image from nigari's and set runner.image to its name and tag as one string, or remove runner.image to use the stock image." -}}
{{- if kindIs "string" $given -}}
{{- if include "nigari.isUpstreamRepository" (regexReplaceAll "[:@].*" $given "") -}}
{{- fail (printf "runner.image: %s cannot run nigari. %s" $given $cure) -}}
{{- end -}}
{{ $given }}
{{- else -}}
{{- $repository := $given.repository | default "" -}}
{{- $tag := $given.tag | default "" | toString -}}
{{- $isUpstream := include "nigari.hasUpstreamTag" (dict "root" . "image" $given) -}}
{{- if and $isUpstream (contains "-tf-" $tag) -}}
{{- fail (printf "runner.image.tag: %s holds Terraform, and nigari's stock image has only OpenTofu. Set engine to terraform. %s" $tag $cure) -}}
{{- else if contains "nigari" $repository -}}
{{ $repository }}:{{ ternary $tag "" (not $isUpstream) | default .Chart.AppVersion }}
{{- else if and $repository (not (include "nigari.isUpstreamRepository" $repository)) -}}
{{- fail (printf "runner.image.repository: %s is taken for a runner image of tofu-controller's, which cannot run nigari. %s" $repository $cure) -}}
{{- else if and $tag (not $isUpstream) -}}
{{ include "nigari.repository" . }}:{{ $tag }}
{{- else -}}
{{ include "nigari.image" . }}
{{- end -}}
{{- end -}}
{{- end }}

{{/* A JSON list. */}}
{{- define "nigari.pullSecrets" -}}
{{ concat (.Values.image.pullSecrets | default list) (.Values.imagePullSecrets | default list) | uniq | toJson }}
{{- end }}
