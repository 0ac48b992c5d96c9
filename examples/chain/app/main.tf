variable "subnets" {
  type = list(string)
}

output "placement" {
  value = join(" and ", var.subnets)
}
