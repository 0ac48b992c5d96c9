export const terraform = (name: string, spec?: object, metadata = {}) => ({
  apiVersion: 'infra.contrib.fluxcd.io/v1alpha2',
  kind: 'Terraform',
  metadata: { name, ...metadata },
  spec: {
    interval: '1h',
    retryInterval: '1h',
    sourceRef: { kind: 'GitRepository', name: 'repo' },
    path: name,
    ...spec,
  },
});

export const gitRepository = (url: string, spec = {}, metadata = {}) => ({
  apiVersion: 'source.toolkit.fluxcd.io/v1',
  kind: 'GitRepository',
  metadata: { name: 'repo', ...metadata },
  spec: { interval: '1h', url, ref: { branch: 'main' }, ...spec },
});

export const secret = (name: string, stringData: object, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, ...metadata },
  stringData,
});

export const configMap = (name: string, data: object, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  data,
});

export const vars = (values: object) => Object.entries(values).map(([name, value]) => ({ name, value }));

/** A module that needs no provider. With an `effect`, each creation runs that command. */
export const greeting = (effect?: string) => `
variable "subject" {
  type    = string
  default = "World"
}
resource "terraform_data" "greeting" {
  input            = "Hello, \${var.subject}!"
  triggers_replace = var.subject
  ${effect ? `provisioner "local-exec" {\n    command = "${effect}"\n  }` : ''}
}
output "greeting" {
  value = terraform_data.greeting.output
}
`;

export const managedFile = (path: string, content = '"managed"') => `
resource "local_file" "managed" {
  filename = "${path}"
  content  = ${content}
}
`;

export const terraformSet = (name: string, { spec = {}, ...rest } = {}) => ({
  apiVersion: 'nigari.dev/v1alpha1',
  kind: 'TerraformSet',
  metadata: { name },
  spec: {
    sourceRef: { kind: 'GitRepository', name: 'repo' },
    template: { spec: { interval: '1h', retryInterval: '1h', ...spec } },
    ...rest,
  },
});
