variable "database_address" {
  type = string
}

resource "terraform_data" "app" {
  input = "postgres://${var.database_address}/shop"
}

output "database_url" {
  value = terraform_data.app.input
}
