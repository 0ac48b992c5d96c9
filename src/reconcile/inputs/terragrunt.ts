// The inputs of a Terragrunt unit besides its files: the outputs of its dependencies.

import { posix } from 'node:path';
import type { EngineName } from '../../model/inputs/engine.ts';
import type { RecordedOutputs, UnitInputs } from '../../model/inputs/terragrunt.ts';
import { idOf, stillExists, type Terraform } from '../../model/objects.ts';
import type { InputObject } from '../../model/roles.ts';
import { memberLabels } from '../../model/sets.ts';
import { replacesBackend, workspaceOf } from '../../model/spec.ts';
import { knownText } from '../../module/static/values.ts';
import { loadParser } from '../../module/syntax/parser.ts';
import { valuesBelow } from '../../module/syntax/syntax.ts';
import { dependenciesOfUnit, outputsRead, unrenderedDependencies } from '../../module/terragrunt/dependencies.ts';
import { moduleOf, readUnit, settingOf } from '../../module/terragrunt/unit.ts';
import { asOutputJson, secretsAmong } from '../../plan/outputs.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import type { SourceView } from '../../source/tree.ts';
import { UserError } from '../../support/errors.ts';
import { outputsOf, outputsUnknown, type Reader } from './reader.ts';

export interface ResolvedUnit {
  inputs: UnitInputs;
  /** What `terraform_binary` asks for. */
  engine?: EngineName;
  /** The sensitive values among the outputs. */
  secrets: string[];
  onMocks?: boolean;
}

/** What the files of a revision say of its units. */
const described = new WeakMap<SourceView, Map<string, Awaited<ReturnType<typeof describe>>>>();

async function describe(view: SourceView, dir: string) {
  const unit = readUnit(await loadParser(), view, dir);
  if (!unit) return undefined;
  const { reading, config, generated } = unit;
  const binary = posix.basename(knownText(settingOf(unit, 'terraform_binary')) ?? '');
  return {
    dependencies: dependenciesOfUnit(unit).filter(({ readsOutputs }) => readsOutputs),
    engine: (['tofu', 'terraform'] as const).find((name) => name === binary),
    stack: generated?.stack,
    module: moduleOf(unit),
    mayMock:
      !config ||
      Boolean(reading.incomplete || reading.readsUnknown) ||
      reading.configs.some(({ root }) => valuesBelow(root, 'mock_outputs').length > 0),
    reads: outputsRead(unit),
    unrendered: unrenderedDependencies(unit),
    encryptedEndings: reading.encryptedEndings.size ? [...reading.encryptedEndings] : undefined,
    encrypted: reading.encrypted.size ? [...reading.encrypted] : undefined,
  };
}

/** Nothing, for an object that does not run through Terragrunt. */
export async function resolveUnit(
  reader: Reader,
  object: InputObject,
  { view, origin }: Snapshot,
  dir: string,
): Promise<ResolvedUnit | undefined> {
  if (object.spec.terragrunt === false) return undefined;
  const known = described.get(view) ?? new Map();
  described.set(view, known);
  const facts: Awaited<ReturnType<typeof describe>> = known.has(dir) ? known.get(dir) : await describe(view, dir);
  known.set(dir, facts);
  if (!facts && object.spec.terragrunt)
    throw new UserError(`spec.terragrunt is true, but the path "${dir}" holds no terragrunt.hcl.`);
  if (!facts) return undefined;

  const { dependencies, engine, ...rest } = facts;
  const [recorded, secrets]: [RecordedOutputs[], string[]] = [[], []];
  const lacking: boolean[] = [];
  for (const { dir: folder, hasMocks } of dependencies) {
    const owner = folder === undefined ? undefined : await ownerOf(reader, object, folder);
    if (folder === undefined || !owner) continue;
    const outputs = await outputsOf(reader, owner);
    if (outputs === 'unknown') throw outputsUnknown(owner);
    if (!outputs) {
      lacking.push(hasMocks);
      continue;
    }
    const elsewhere = replacesBackend(owner.spec) || workspaceOf(owner.spec) !== 'default';
    recorded.push({ dir: folder, json: asOutputJson(outputs), elsewhere });
    secrets.push(...secretsAmong(outputs));
  }
  return {
    inputs: { ...rest, origin, recorded },
    engine,
    secrets,
    onMocks: (lacking.length > 0 && lacking.every(Boolean)) || undefined,
  };
}

/** The object that manages a dependency's folder. Of several, it is the one with the same variant or workspace. */
async function ownerOf({ home, onRead }: Reader, object: InputObject, dir: string): Promise<Terraform | undefined> {
  const found: Terraform[] = [];
  for (const name of await home.objects.inFolder(object, dir)) {
    onRead(idOf('Terraform', name));
    const other = await home.objects.get(name);
    if (stillExists(other)) found.push(other);
  }
  const variantOf = ({ labels, spec }: InputObject) => labels?.[memberLabels.variant] ?? workspaceOf(spec);
  const alike = found.length > 1 ? found.filter((other) => variantOf(other) === variantOf(object)) : found;
  return alike.length === 1 ? alike[0] : undefined;
}
