resource "terraform_data" "subnet" {
  for_each = toset(["a", "b"])
  input    = "subnet-${each.key}"
}

output "subnet_ids" {
  value = [for subnet in terraform_data.subnet : subnet.output]
}
