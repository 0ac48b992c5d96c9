// Runs the engine on code that has been rewritten to read planned values.

import type { Driver, DriverSetup, EnginePlan, InitOptions, OpenDriver } from '../../engine/driver.ts';
import { EngineError } from '../../engine/formats/diagnostics.ts';
import { needsInit } from '../../engine/formats/faults.ts';
import { Deferred, type PlannedInputs } from '../../model/inputs/planned.ts';
import type { CodeFile } from '../../module/rewrite/files.ts';
import { loadParser } from '../../module/syntax/parser.ts';
import { givenVariables } from '../../plan/inputs/rotation.ts';
import { secretsAmong } from '../../plan/outputs.ts';
import { isMarked, isRecord } from '../../support/json.ts';
import type { Bytes } from '../../support/large/bytes.ts';
import { parseLargeJson } from '../../support/large/json.ts';
import { readCode, withFiles } from './folder.ts';
import { refuseStandInsInPlan, refuseStandInsOutsideVariables } from './stand-ins.ts';
import { dependencyAt, type Surroundings } from './states/match.ts';
import { readingModules } from './states/modules.ts';
import { findReads, type Probed } from './states/probe.ts';
import { finishedReads } from './states/reads.ts';
import { type KnownRead, redirected } from './states/redirect.ts';
import { overridden, withGeneratedModule, withUnknownVariables } from './variables.ts';

export interface Preview {
  setup: DriverSetup;
  planned: PlannedInputs;
  driver: Driver;
  open: OpenDriver;
}

async function rewrite({ setup, planned, driver }: Preview) {
  refuseStandInsOutsideVariables(setup);
  const parser = await loadParser();
  const folders = { workDir: setup.folders.workDir, root: driver.files.module };
  const original = readCode(folders.root, '.', setup.inputs.engine.name);
  const given = new Map(Object.entries(givenVariables({ ...setup.inputs, env: setup.processSettings.env })));
  const { code, generated, variables } = withUnknownVariables(parser, original, planned.variables, given);
  const unknown = variables.filter(({ isRead }) => isRead).map(({ name }) => `var.${name}`);
  return { parser, folders, given, code, variables, unknown, files: generated.length ? [...code, ...generated] : [] };
}

/** OpenTofu evaluates variables in the backend and in module sources, and must not use a stand-in there. */
export async function initPreview(preview: Preview, options: InitOptions): Promise<boolean> {
  const { folders, files, unknown } = await rewrite(preview);
  return withFiles(folders, files, () => preview.driver.init(options)).catch((error: unknown) => {
    const isCaused = error instanceof EngineError && error.says(/static|nigari_(var|planned)/);
    throw isCaused && unknown.length ? failedWith(unknown, error) : error;
  });
}

/** It returns the plan's JSON too, which it has had to read. */
export async function planPreview(preview: Preview): Promise<{ plan: EnginePlan; json: Bytes }> {
  const { setup, planned, driver } = preview;
  const { parser, folders, given, code, variables, ...rewritten } = await rewrite(preview);
  const around = { ...planned, ...folders, env: setup.processSettings.env };
  const modules = planned.dependencies.length
    ? readingModules(parser, folders.root, code, setup.inputs.engine.name)
    : [];
  const base = variables.length ? [...rewritten.files, withGeneratedModule(folders.root)] : [];
  const withReads = <T>(known: KnownRead[], isProbe: boolean, work: () => Promise<T>) => {
    const files: CodeFile[] = [...base, ...modules.flatMap((module) => redirected(parser, module, known, isProbe))];
    return withFiles(folders, files, work);
  };

  const { known, error: unfinished }: Probed = modules.length
    ? await findReads(modules, around, (reads, targets) => withReads(reads, true, () => probe(preview, reads, targets)))
    : { known: [] };
  addSecretsOf(setup, known);
  const unknownInputs = [...rewritten.unknown, ...new Set(known.flatMap(unknownOutputsOf))];
  const { plan, json } = await withReads(known, false, async () => ({
    plan: await driver.plan({ purpose: 'preview' }),
    json: await driver.show(),
  })).catch((error: unknown) => Promise.reject(explained(setup, error, unknownInputs, known)));

  const parsed = parseLargeJson(json);
  const shown = isRecord(parsed) ? parsed : {};
  const unused = overridden(shown, variables, given);
  if (unused.length) {
    const rest = Object.entries(planned.variables).filter(([name]) => !unused.includes(name));
    return planPreview({ ...preview, planned: { ...planned, variables: Object.fromEntries(rest) } });
  }
  if (unfinished) throw new Deferred(`The states that it reads cannot be found out: ${firstOf(unfinished)}.`);
  // With targets, state also holds reads that this plan has not done.
  if (!setup.inputs.targets?.length) refuseOldOutputs(shown, around);
  const replaced = variables.map(({ name }) => name);
  refuseStandInsInPlan(plan.text.toString(), shown, replaced);
  return { plan: { ...plan, unknownInputs }, json };
}

async function probe({ setup, open }: Preview, known: KnownRead[], targets: string[]) {
  addSecretsOf(setup, known);
  const inputs = { ...setup.inputs, targets, replace: undefined, destroy: false };
  const driver = open({ ...setup, inputs, log() {} });
  try {
    const { remote } = await driver.plan({ purpose: 'preview' });
    // The service has an environment of its own, and may download modules again.
    if (remote) throw new Deferred('A remote run cannot be given planned outputs through terraform_remote_state.');
  } catch (error) {
    if (!isAboutCode(setup, error)) throw error;
    return { error, shown: await driver.show().then(parseLargeJson, () => undefined) };
  }
  return { shown: parseLargeJson(await driver.show()) };
}

const addSecretsOf = ({ addSecrets }: DriverSetup, known: KnownRead[]) =>
  addSecrets(known.flatMap(({ outputs = {} }) => secretsAmong(outputs)));

const unknownOutputsOf = ({ address, block: { reads }, outputs = {} }: KnownRead): string[] =>
  Object.entries(outputs)
    .filter(([name, { unknown }]) => isMarked(unknown) && (reads?.includes(name) ?? true))
    .map(([name]) => `${address}.outputs.${name}`);

/** A data source inside a `check` block, for one, cannot be overridden. */
function refuseOldOutputs(shown: unknown, around: Surroundings): void {
  for (const { address, place } of finishedReads(shown)) {
    const dependency = dependencyAt(place, around);
    if (dependency) throw new Deferred(`${address} cannot be given the planned outputs of ${dependency.name}.`);
  }
}

/** Only such an error can come from planned values. A crash, an incomplete folder or a stop is passed on as it is. */
const isAboutCode = ({ processSettings }: DriverSetup, error: unknown): error is EngineError =>
  error instanceof EngineError && error.explained && !needsInit(error) && !processSettings.signal.aborted;

function explained(setup: DriverSetup, error: unknown, unknown: string[], known: KnownRead[]): unknown {
  if (!isAboutCode(setup, error)) return error;
  if (known.some(({ outputs }) => outputs) && error.says(/unencrypted payload/))
    return new Deferred('Planned outputs cannot be given to a data source that only reads encrypted state.');
  return unknown.length ? failedWith(unknown, error) : error;
}

function failedWith(unknown: string[], error: EngineError): Deferred {
  const names = unknown.slice(0, 3).join(', ') + (unknown.length > 3 ? ' and others' : '');
  return new Deferred(`The plan fails while ${names} ${unknown.length > 1 ? 'are' : 'is'} unknown: ${firstOf(error)}.`);
}

/** The detail is left out, since it may quote values. */
function firstOf({ diagnostics: [first] }: EngineError): string {
  const place = first?.file && !first.file.includes('nigari') ? ` (${first.file}:${first.line})` : '';
  return `${first?.summary}${place}`;
}
