// Whether a saved plan may hold something that expires. An apply takes data sources and refreshed resources from the
// plan file, and does not read them again.

import { isMarked, isRecord } from '../../support/json.ts';

export interface StateResource {
  mode: string;
  type: string;
  values?: Record<string, unknown>;
  sensitive_values?: unknown;
}

export interface ProviderConfig {
  module_address?: string;
  expressions?: unknown;
}

/** Any other data source may give a token, whether or not its provider marks that as sensitive. */
const lasting = new Set([
  'archive_file',
  'cloudinit_config',
  'template_file',
  'aws_ami',
  'aws_arn',
  'aws_availability_zones',
  'aws_caller_identity',
  'aws_canonical_user_id',
  'aws_default_tags',
  'aws_iam_policy',
  'aws_iam_policy_document',
  'aws_iam_role',
  'aws_partition',
  'aws_region',
  'aws_route53_zone',
  'aws_security_group',
  'aws_service_principal',
  'aws_subnet',
  'aws_subnets',
  'aws_vpc',
  'azurerm_client_config',
  'azurerm_resource_group',
  'azurerm_subscription',
  'google_compute_zones',
  'google_iam_policy',
  'google_project',
]);

const below = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : isRecord(value) ? Object.values(value) : [];

const referencesIn = (expression: unknown): unknown[] =>
  isRecord(expression) && Array.isArray(expression.references)
    ? expression.references
    : below(expression).flatMap(referencesIn);

/** Only the root module's variables are certain not to come from a resource. */
const mayUseResource = ({ module_address: module, expressions }: ProviderConfig): boolean =>
  referencesIn(expressions).some((name) => module || !/^(var|path|terraform)\./.test(String(name)));

export function readsExpiring(resources: StateResource[], providers: ProviderConfig[]): boolean {
  if (resources.some(({ mode, type }) => mode === 'data' && !lasting.has(type))) return true;
  // Such as a provider that signs in with the token of a cluster which the same module manages.
  return providers.some(mayUseResource) && resources.some(({ sensitive_values: mask }) => isMarked(mask));
}
