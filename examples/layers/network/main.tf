variable "range" {
  type = string
}

resource "terraform_data" "network" {
  triggers_replace = var.range
}

output "network" {
  value = { id = terraform_data.network.id, range = var.range }
}
