// Whether the cluster's Terraform CRD keeps nigari's fields, now and after an upgrade.
import { listSome } from '../../../plan/describe.ts';
import { type Api, unless } from '../../api/api.ts';
import { type KubeObject, kinds } from '../../api/kinds.ts';
import { type Finding, outlivesRelease, releaseOf } from './finding.ts';

export interface Schema {
  properties?: Record<string, Schema>;
  items?: Schema;
  additionalProperties?: Schema;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
}

export interface Crd extends KubeObject {
  spec: { versions: { name?: string; schema?: { openAPIV3Schema: Schema } }[] };
}

const takeOver =
  'Once tofu-controller has stopped, give helm --set crds.takeOver=true --take-ownership (with Helm 4, also --server-side=true --force-conflicts), or run nigari install.';

const schemaIn = ({ spec }: Pick<Crd, 'spec'>): Schema =>
  spec.versions.find(({ name }) => kinds.Terraform.apiVersion.endsWith(`/${name}`))?.schema?.openAPIV3Schema ?? {};

/** The paths of the fields of `wanted` that the API server prunes under `served`. */
export function droppedFields(wanted: Schema, served: Schema, path: string): string[] {
  if (wanted.items) return served.items ? droppedFields(wanted.items, served.items, `${path}[]`) : [];
  return Object.entries(wanted.properties ?? {}).flatMap(([name, field]) => {
    const kept = served.properties?.[name] ?? served.additionalProperties;
    if (kept) return droppedFields(field, kept, `${path}.${name}`);
    return served['x-kubernetes-preserve-unknown-fields'] ? [] : [`${path}.${name}`];
  });
}

/** What is lost under the served schema, if anything is. */
async function describeLoss(served: Schema): Promise<string | undefined> {
  const [own] = (await import('../../install/crds.ts')).crds({ sources: false });
  const specOf = (schema: Schema) => schema.properties?.spec ?? {};
  const wanted = specOf(schemaIn(own as Pick<Crd, 'spec'>));
  const all = droppedFields(wanted, specOf(served), 'spec');
  const dropped = [...new Set([...all.filter((path) => path === 'spec.guardrails'), ...all])];
  return dropped.length ? `The Terraform CRD drops fields of nigari's: ${listSome(dropped, 5)}.` : undefined;
}

/** `releases` are nigari's Helm releases. */
export async function crdFindings(crd: Crd, releases: string[]): Promise<Finding[]> {
  const loss = await describeLoss(schemaIn(crd));
  const owner = releaseOf(crd);
  const findings: Finding[] = loss ? [{ message: `${loss} ${takeOver}`, blocks: true }] : [];
  if (owner && releases.includes(owner)) return findings;
  if (!loss && releases.length) {
    const message = `The Terraform CRD belongs to no Helm release of nigari's, so helm upgrade never updates it. ${takeOver}`;
    findings.push({ message, blocks: false });
  }
  if (owner && !outlivesRelease(crd)) {
    const message = `Uninstalling the Helm release ${owner} deletes the Terraform CRD, and every object with it. Do not uninstall it while helm get manifest shows the CRD.`;
    findings.push({ message, blocks: false });
  }
  return findings;
}

/** For the controller, which may not read CRDs. Every user may read the OpenAPI document. */
export async function servedCrdWarning(api: Api): Promise<string | undefined> {
  type Document = { components?: { schemas?: Record<string, Schema> } };
  const document = await unless(api.send<Document>('GET', `/openapi/v3/apis/${kinds.Terraform.apiVersion}`), 403, 404);
  const [, served] =
    Object.entries(document?.components?.schemas ?? {}).find(([id]) => id.endsWith('.Terraform')) ?? [];
  const loss = served && (await describeLoss(served));
  return loss && `${loss} ${takeOver}`;
}
