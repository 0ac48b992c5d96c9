// What a pull request changes in an object's own manifest.
import { posix } from 'node:path';
import { formatFinding } from '../../manifest/findings.ts';
import { type Manifest, parseManifests } from '../../manifest/parse.ts';
import type { Terraform } from '../../model/objects.ts';
import { fieldsByPullRequestRole, type SpecField } from '../../model/roles.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import type { SourceView } from '../../source/tree.ts';
import { UserError } from '../../support/errors.ts';
import { canonicalJson, isRecord } from '../../support/json.ts';

type Vars = NonNullable<TerraformSpec['vars']>;

// `vars` is taken entry by entry.
const previewed = fieldsByPullRequestRole('taken').filter((field) => field !== 'vars');
const refused = fieldsByPullRequestRole('refused');

export interface ChangedManifests {
  base: Manifest[];
  head: Manifest[];
  /** What is wrong in the head's files, by object, or by file where that does not parse. */
  errors: Map<string, string>;
}

export function changedManifests(paths: string[], base: SourceView, head: SourceView): ChangedManifests {
  const parse = (view: SourceView) =>
    paths
      .filter((path) => /\.(ya?ml|json)$/i.test(path) && view.kind(path) === 'file')
      .map((path) => parseManifests(path, view.read(path)));
  const [before, after] = [parse(base), parse(head)];
  const terraforms = (files: typeof before) =>
    files.flatMap(({ manifests }) => manifests.filter(({ kind }) => kind === 'Terraform'));
  const errors = after
    .flatMap(({ findings }) => findings.filter(({ severity }) => severity === 'error'))
    .map((finding): [string, string] => [finding.object ?? finding.file, formatFinding(finding, String)]);
  return { base: terraforms(before), head: terraforms(after), errors: new Map(errors) };
}

const specOf = (manifest: Manifest | undefined): TerraformSpec =>
  manifest?.content?.kind === 'Terraform' ? manifest.content.spec : {};
const same = (a: unknown, b: unknown) => canonicalJson(a) === canonicalJson(b);
const folder = (path = '') => posix.join('/', path, '/');

/** The object's spec with the pull request's change. Only changed fields are taken, since overlays may set the others. */
export function changedSpec(object: Terraform, changed: ChangedManifests): { spec: TerraformSpec; ignored: string[] } {
  const pair = specsBeforeAndAfter(object, changed);
  if (!pair) return { spec: object.spec, ignored: [] };
  const [before, after] = pair;
  const differs = (field: SpecField) => !same(before[field], after[field]);
  const { vars, ignored } = changedVars(object.spec.vars ?? [], before.vars ?? [], after.vars ?? []);
  const taken = Object.fromEntries(previewed.filter(differs).map((field) => [field, after[field]]));
  return {
    spec: { ...object.spec, ...taken, ...(differs('vars') ? { vars } : {}) },
    ignored: [...refused.filter(differs).map((field) => `spec.${field}`), ...ignored],
  };
}

function changedVars(live: Vars, before: Vars, after: Vars): { vars: Vars; ignored: string[] } {
  const byName = (list: Vars) => new Map(list.map((entry) => [entry.name, entry]));
  const [vars, old, fresh] = [byName(live), byName(before), byName(after)];
  const ignored: string[] = [];
  for (const name of new Set([...old.keys(), ...fresh.keys()])) {
    const entry = fresh.get(name);
    if (same(old.get(name), entry)) continue;
    if (!entry) vars.delete(name);
    else if (!entry.valueFrom || same(entry, vars.get(name))) vars.set(name, entry);
    else ignored.push(`spec.vars[${name.slice(0, 60)}].valueFrom`);
  }
  return { vars: [...vars.values()], ignored: ignored.slice(0, 10) };
}

/** The object's manifest before and after. Files of other clusters may define objects of the same name. */
function specsBeforeAndAfter(
  object: Terraform,
  { base, head, errors }: ChangedManifests,
): [TerraformSpec, TerraformSpec] | undefined {
  const hasSameName = ({ name, document: { metadata } }: Manifest) =>
    name === object.name && isRecord(metadata) && (metadata.namespace ?? object.namespace) === object.namespace;
  const hasSameModule = (manifest: Manifest) => {
    const {
      path = object.spec.path,
      sourceRef = object.spec.sourceRef,
      workspace = object.spec.workspace,
    } = specOf(manifest);
    const sameModule = folder(path) === folder(object.spec.path) && sourceRef?.name === object.spec.sourceRef?.name;
    return sameModule && workspace === object.spec.workspace;
  };
  const baseManifests = base.filter(hasSameName);
  const headManifests = head.filter(hasSameName);
  const broken = baseManifests.filter(hasSameModule).find(({ file }) => errors.has(file));
  if (broken) throw new UserError(errors.get(broken.file));

  const baseVersionOf = ({ file }: Manifest) =>
    baseManifests.find((old) => old.file === file) ?? (baseManifests.length === 1 ? baseManifests[0] : undefined);
  let pairs = headManifests
    .map((after) => ({ after, before: baseVersionOf(after) }))
    .filter(({ before, after }) => hasSameModule(before ?? after) && !same(before?.document.spec, after.document.spec));
  const hasLiveVars = (manifest?: Manifest) =>
    (specOf(manifest).vars ?? []).every((entry) => object.spec.vars?.some((own) => same(own, entry)));
  // Of several candidates, prefer those whose variables the live object has.
  if (pairs.length > 1 && pairs.some(({ before }) => hasLiveVars(before)))
    pairs = pairs.filter(({ before }) => hasLiveVars(before));
  const [pair, other] = pairs;
  if (!pair) return undefined;
  if (other)
    throw new UserError(`${pair.after.file} and ${other.after.file} both change an object named ${object.name}.`);
  if (!pair.after.content) throw new UserError(errors.get(pair.after.id) ?? `${pair.after.file} is not valid.`);
  // A new file is a patch, or the object's first manifest in this repository: fields that it omits keep their values.
  return pair.before
    ? [specOf(pair.before), specOf(pair.after)]
    : [object.spec, { ...object.spec, ...specOf(pair.after) }];
}
