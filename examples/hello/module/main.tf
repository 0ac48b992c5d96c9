variable "subject" {
  type = string
}

# Built into the engine: it needs no provider and no account.
resource "terraform_data" "greeting" {
  input = "Hello, ${var.subject}!"
}

output "greeting" {
  value = terraform_data.greeting.output
}
