// The engine that an object asks for, in its spec or in the version files of tfenv and tofuenv.
import { posix } from 'node:path';
import { RE2JS } from 're2js';
import type { EngineName, WantedEngine } from '../../model/inputs/engine.ts';
import { Failure } from '../../model/problem.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import type { InputSpec } from '../../model/roles.ts';
import { engineNameOf, engineVersionOf } from '../../model/spec.ts';
import { configFiles, readFile } from '../../module/folder.ts';
import { parseHcl } from '../../module/syntax/hcl.ts';
import { parseJson } from '../../module/syntax/json.ts';
import { loadParser } from '../../module/syntax/parser.ts';
import { literalOf, valuesOf } from '../../module/syntax/syntax.ts';
import { isOwnPlanId } from '../../plan/plan-id.ts';
import type { SourceView } from '../../source/tree.ts';

export interface VersionFile {
  path: string;
  name: EngineName;
  line: string;
}

const fileNames = { tofu: '.opentofu-version', terraform: '.terraform-version' } as const;
const decode = (content?: Buffer) => new TextDecoder().decode(content);

/** The nearest one from the module upwards, unless the spec has a version itself. */
export function versionFileFor(spec: InputSpec, view: SourceView, dir: string): VersionFile | undefined {
  if (spec.engineVersion) return undefined;
  const given = engineNameOf(spec);
  const parts = dir.split('/').filter(Boolean);
  for (let depth = parts.length; depth >= 0; depth--) {
    for (const name of given ? [given] : (['tofu', 'terraform'] as const)) {
      const path = posix.join(...parts.slice(0, depth), fileNames[name]);
      const line = decode(readFile(view, path)[0]?.content).replace(/#.*/g, '').trim();
      if (line) return { path, name, line };
    }
  }
  return undefined;
}

export const ignoredVersionFile = ({ path, name }: VersionFile): string =>
  `${path} is ignored, as it was by tofu-controller. To follow it, set spec.engine to ${name}.`;

/** A ledger that names no engine shows it by the form of its last apply's ID. Once a plan is made, the engine stays. */
export function wasMigrated({ engine, lastApply, baseline, run }: Ledger): boolean {
  if (engine) return Boolean(engine.migrated);
  return Boolean(lastApply && !isOwnPlanId(lastApply.planId) && !baseline && !run?.plan);
}

export async function wantedEngine(
  spec: InputSpec,
  view: SourceView,
  dir: string,
  migrated: boolean,
): Promise<{ wanted: WantedEngine; warnings: string[] }> {
  const wanted = { name: engineNameOf(spec), version: engineVersionOf(spec) };
  const past = migrated ? { migrated } : {};
  const file = versionFileFor(spec, view, dir);
  if (!file) return { wanted: { ...wanted, ...past }, warnings: [] };
  if (migrated && !wanted.name) return { wanted: past, warnings: [ignoredVersionFile(file)] };
  return { wanted: { name: file.name, ...(await requestIn(file, view, dir)), ...past }, warnings: [] };
}

async function requestIn({ path, line }: VersionFile, view: SourceView, dir: string): Promise<WantedEngine> {
  const refusal = (fault: string) => new Failure('TFExecNewFailed', `${path} ${fault}. Or set spec.engineVersion.`);
  if (line.length > 200 || line.includes('\n')) throw refusal('must hold one line of at most 200 characters');
  const origin = `"${line}" in ${path}`;
  const version = /^v?(\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?)$/.exec(line)?.[1];
  if (version) return { version };
  const series = /^v?(\d+(\.\d+)?)$/.exec(line)?.[1];
  if (series) return { choice: { origin, pick: 'newest', constraint: `~> ${series}.0` } };
  if (line === 'latest') return { choice: { origin, pick: 'newest' } };
  if (line.startsWith('latest:')) {
    // tfenv hands the pattern to grep, where these operators need a backslash.
    const pattern = line.slice('latest:'.length).replace(/\\([+?|(){}])/g, '$1');
    try {
      RE2JS.compile(pattern);
    } catch {
      throw refusal('must have a regular expression after "latest:", such as ^1\\.9');
    }
    return { choice: { origin, pick: 'newest', pattern } };
  }
  if (line !== 'min-required' && line !== 'latest-allowed')
    throw refusal('must hold a version such as 1.9.1 or 1.9, latest, latest:REGEX, min-required or latest-allowed');
  const constraint = await requiredVersion(view, dir);
  if (!constraint) throw refusal(`says ${line}, but the module has no required_version. Add one`);
  const pick = line === 'min-required' ? 'oldest' : 'newest';
  return { choice: { origin: `${origin}, with required_version "${constraint}"`, pick, constraint } };
}

/** All of the root module's constraints together. */
async function requiredVersion(view: SourceView, dir: string): Promise<string> {
  const parser = await loadParser();
  const constraints = configFiles(view, dir)
    .filter(({ content }) => content.includes('required_version'))
    .map(({ path, content }) =>
      path.endsWith('.json') ? parseJson(decode(content)) : parseHcl(parser, decode(content)),
    )
    .flatMap(({ root }) => valuesOf(root, 'terraform'))
    .flatMap((block) => valuesOf(block, 'required_version'))
    .flatMap((value) => literalOf(value) || []);
  return constraints.join(', ');
}
