variable "network" {
  type = object({ id = string, range = string })
}

resource "terraform_data" "database" {
  input            = cidrhost(var.network.range, 10)
  triggers_replace = var.network.id
}

output "database_address" {
  value = terraform_data.database.input
}
