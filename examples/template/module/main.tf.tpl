variable "values" {}
{{ range .Values.queues }}
resource "terraform_data" {{ quote . }} {
  input = var.values.url
}
{{ end -}}
