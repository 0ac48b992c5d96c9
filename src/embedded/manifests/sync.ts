// Brings the database's objects in line with the manifest files.

import { displayName, type Finding, formatFinding } from '../../manifest/findings.ts';
import type { Loaded } from '../../manifest/load.ts';
import { baseDirOf, pipeFolderOf } from '../../manifest/paths.ts';
import { keyInId, nameFromKey } from '../../model/objects.ts';
import type { Problem } from '../../model/problem.ts';
import type { Content } from '../../model/schema/kinds.ts';
import { setNameOf } from '../../model/sets.ts';
import { asArgument } from '../../plan/describe.ts';
import { canonicalJson, parseBulkJson } from '../../support/json.ts';
import type { Database } from '../store/database.ts';
import { type ObjectRow, writeRow } from '../store/objects.ts';
import { followMove, rememberedCommands } from './commands.ts';
import { type Declared, declarations } from './definitions.ts';

/** Files are read inside the transaction, so an older reading never overwrites a newer one. */
export function syncManifests(db: Database): void {
  db.transaction(() => {
    followMove(db);
    const commands = rememberedCommands(db);
    const broken = new Map(
      commands.flatMap(({ loaded }) =>
        errorsIn(loaded).flatMap((error) => (error.object ? [] : [[error.file, error] as const])),
      ),
    );
    const stored = db.all<{ id: string; body: string }>('SELECT id, body FROM objects');
    const rows = new Map(stored.map(({ id, body }) => [id, parseBulkJson(body) as ObjectRow]));
    const declared = declarations(commands, (id, file) =>
      [rows.get(id)?.file, rows.get(id)?.formerFile].includes(file),
    );
    for (const id of new Set([...rows.keys(), ...declared.keys()])) {
      const before = rows.get(id);
      const found = declared.get(id);
      const set = before?.set === undefined ? undefined : declared.get(before.set);
      const after = found
        ? declaredRow(before, found)
        : before && set
          ? memberRow(before, set)
          : undeclaredRow(id, before, broken);
      if (canonicalJson(before) !== canonicalJson(after)) writeRow(db, id, after);
    }
  });
}

const specOf = (content: Content | undefined) => (content && 'spec' in content ? content.spec : undefined);
const tfstateOf = (content: Content | undefined) =>
  canonicalJson(content?.kind === 'Terraform' ? content.spec.tfstate : undefined);
const errorsIn = ({ findings }: Loaded) => findings.filter(({ severity }) => severity === 'error');
const textOf = (finding: Finding) => formatFinding({ ...finding, object: undefined }, displayName);
const invalid = (message: string): Problem => ({ reason: 'InvalidManifest', message });

function declaredRow(before: ObjectRow | undefined, { manifest, command, definedTwice }: Declared): ObjectRow {
  const { id, content, file } = manifest;
  const baseDir = pipeFolderOf(file) && baseDirOf(file);
  const row = {
    generation: 0,
    createdAt: Date.now(),
    ...before,
    file,
    formerFile: before?.file === file ? before.formerFile : before?.file,
    baseDir,
    set: undefined,
    settings: command.settings,
    definedTwice,
  };
  if (!content) {
    const errors = errorsIn(command.loaded).filter(({ object }) => object === id);
    return { ...row, problem: invalid(errors.map(textOf).join('\n')) };
  }
  return withContent(row, content);
}

/** A new spec is a new generation, and ends what commands have set in place of its fields. */
export function withContent(row: ObjectRow, content: Content): ObjectRow {
  const [old, fresh] = [specOf(row.content), specOf(content)];
  const isSuspended = (spec: typeof old) => Boolean(spec && 'suspend' in spec && spec.suspend);
  return {
    ...row,
    content,
    problem: undefined,
    generation: row.generation + (canonicalJson(old) === canonicalJson(fresh) ? 0 : 1),
    suspend: isSuspended(old) === isSuspended(fresh) ? row.suspend : undefined,
    unlock: tfstateOf(row.content) === tfstateOf(content) ? row.unlock : undefined,
  };
}

/** An object of a set has the set's file and options, and is of no use while the set's manifest is faulty. */
function memberRow(before: ObjectRow, set: Declared): ObjectRow {
  const { file, baseDir, settings, problem } = declaredRow(undefined, set);
  return { ...before, file, baseDir, settings, problem };
}

/** A Terraform object stays, with its records and state. What a broken file defined is unusable, but not absent. */
function undeclaredRow(
  id: string,
  before: ObjectRow | undefined,
  brokenFiles: Map<string, Finding>,
): ObjectRow | undefined {
  if (!before?.file) return before;
  const broken = brokenFiles.get(before.file);
  // This command has no key for a file that is still as it was when another one decrypted it.
  if (broken?.encrypted && before.content?.kind === 'Secret' && before.content.encrypted?.text === broken.encrypted)
    return before;
  if (broken) return { ...before, problem: invalid(textOf(broken)) };
  if (!id.startsWith('Terraform/')) return undefined;
  // Its set has given it up, and has said why.
  if (
    before.problem?.reason === 'ManifestMissing' &&
    !before.set &&
    before.content?.kind === 'Terraform' &&
    setNameOf(before.content)
  )
    return before;
  const where = before.baseDir
    ? `The last pipe that was read in ${before.baseDir} does not define`
    : `${before.file} no longer defines`;
  const object = nameFromKey(keyInId(id));
  const cure = `To clear it: nigari delete ${asArgument(object)}`;
  const message = `${where} it. Its resources and state are left as they are. ${cure}`;
  return { ...before, set: undefined, problem: { reason: 'ManifestMissing', message } };
}
