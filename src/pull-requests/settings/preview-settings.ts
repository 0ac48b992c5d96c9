// Whether an object gets previews, and with which repository and token.

import { idOf, isUpstreamPreview, keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import type { GitRepositorySpec } from '../../model/schema/sources.ts';
import { sourceOf } from '../../model/spec.ts';
import type { ReadData } from '../../reconcile/inputs/data-reader.ts';
import { accessDenied } from '../../reconcile/inputs/inputs.ts';
import type { Home } from '../../reconcile/ports.ts';
import { UserError } from '../../support/errors.ts';
import { httpUrl } from '../../support/http/url.ts';
import { hostedApiUrl } from '../forges/index.ts';
import { defaultSecretName, lists, type PlannerConfig, textsIn } from './config.ts';
import { type Location, locate, partsOf } from './location.ts';

export interface SourceSettings {
  source: ObjectName;
  git: GitRepositorySpec;
}

export interface PreviewSettings extends Location, SourceSettings {
  secretName: ObjectName;
  secret: Record<string, string>;
}

export const wantsPreviews = (object: Terraform, config: Pick<PlannerConfig, 'resources'> | undefined): boolean =>
  (object.spec.branchPlanner?.enabled ?? lists(config, object)) && !object.deletion && !isUpstreamPreview(object);

/** Nothing, if its source does not exist or is not a Git repository. */
export function sourceSettingsOf(home: Home, object: Terraform): SourceSettings | undefined {
  const source = sourceOf(object);
  if (source?.kind !== 'GitRepository') {
    if (object.spec.branchPlanner?.enabled)
      throw new UserError('spec.branchPlanner needs a GitRepository in spec.sourceRef.');
    return undefined;
  }
  if (source.namespace !== object.namespace && !home.objects.mayCrossNamespaces(object))
    throw accessDenied(idOf(source.kind, source));
  const git = home.sources.gitSpec(source);
  return git && { source, git };
}

export async function previewSettingsOf(
  home: Home,
  object: Terraform,
  config: PlannerConfig | undefined,
  read: ReadData,
): Promise<PreviewSettings | undefined> {
  const { namespace, spec } = object;
  const own = spec.branchPlanner ?? {};
  const listed = lists(config, object);
  const found = wantsPreviews(object, config) && sourceSettingsOf(home, object);
  if (!found) return undefined;

  const { source, git } = found;
  const location = locate(git.url, own);
  const shared = config && (listed || config.secret.namespace === namespace) ? config.secret : undefined;
  const secretName = own.secretRef
    ? { namespace, name: own.secretRef.name }
    : (shared ?? { namespace, name: defaultSecretName });
  if (secretName.namespace !== namespace) checkTokenHost(git, location, config?.hosts);
  const secret = await read('Secret', secretName);
  if (!secret) throw new UserError(`The Secret ${keyOf(secretName)}, with the forge's token, does not exist.`);
  return { ...location, source, git, secretName, secret: textsIn(secret) };
}

/** Flux signs in to such a source as a GitHub App or through a cloud, so its Secret holds no login for Git. */
export const isFetchedWithToken = ({ provider = 'generic' }: GitRepositorySpec): boolean => provider !== 'generic';

/** A tenant must not be able to have the operator's token sent to a server of its choice. */
function checkTokenHost(git: GitRepositorySpec, { apiUrl }: Location, hosts: string[] | undefined): void {
  const gitHost = partsOf(git.url).host;
  const serviceOf = (host: string) => httpUrl(hostedApiUrl(host) ?? '')?.hostname ?? host;
  const allowed = (hosts ?? [gitHost]).flatMap((host) => [host, `api.${host}`, serviceOf(host)]);
  const receivers = [new URL(apiUrl).hostname, ...(isFetchedWithToken(git) ? [serviceOf(gitHost)] : [])];
  const refused = receivers.find((host) => !allowed.includes(host));
  if (refused === undefined) return;
  throw new UserError(
    `The shared token is not sent to ${refused}. List that under "hosts" in the ConfigMap, or set spec.branchPlanner.secretRef.`,
  );
}

/** The branch that a source follows. One that follows tags or a commit gets previews of every pull request. */
export function branchOf({ ref = {} }: GitRepositorySpec): string | undefined {
  if (ref.name) return /^refs\/heads\/(.+)$/.exec(ref.name)?.[1];
  return ref.semver || ref.tag ? undefined : ref.branch;
}
