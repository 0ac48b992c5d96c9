// `run`, `up` and `validate` with a cluster as the home: the files are applied to it, and its controller does the work.

import { setTimeout } from 'node:timers/promises';
import type { Client } from '../../../client/client.ts';
import { isIdle } from '../../../client/details.ts';
import { ask, mustGet } from '../../../client/requests.ts';
import { createWatcher } from '../../../embedded/manifests/watcher.ts';
import type { Api } from '../../../kubernetes/api/api.ts';
import { kinds, sourceKinds } from '../../../kubernetes/api/kinds.ts';
import { clusterClient } from '../../../kubernetes/client.ts';
import { type Finding, formatFinding } from '../../../manifest/findings.ts';
import { type Loaded, loadManifests } from '../../../manifest/load.ts';
import { decryptedSecret } from '../../../manifest/parse.ts';
import { givenPaths } from '../../../manifest/paths.ts';
import { keyOf, type ObjectName } from '../../../model/objects.ts';
import type { Selection } from '../../../model/selection.ts';
import { isSelected } from '../../../model/selection.ts';
import { setNameOf } from '../../../model/sets.ts';
import type { Status } from '../../../model/status.ts';
import { readyOf } from '../../../model/status.ts';
import { exitCodeOf } from '../../../plan/status/classify.ts';
import { messageOf, UserError } from '../../../support/errors.ts';
import { clusterApi } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { note, printJsonLine } from '../../output/print.ts';
import { stopRequested } from '../../signals.ts';
import type { ControlOptions } from './session.ts';
import { noObjects, requireNamed } from './session.ts';
import type { Outcome } from './summary.ts';

const relevant = (findings: Finding[]) => findings.filter(({ clusterOnly }) => !clusterOnly);

/** Terraform objects go last, so that what they read is there before they are planned. */
async function applyAll(api: Api, loaded: Loaded, options: GlobalOptions & Selection, dryRun = false) {
  const { namespace } = options;
  const chosen = [...loaded.manifests.values()].filter(
    (manifest) =>
      manifest.content &&
      manifest.namespace === (namespace ?? manifest.namespace) &&
      (manifest.content.kind !== 'Terraform' || isSelected(options, { ...manifest, labels: manifest.content.labels })),
  );
  const set = chosen.find(({ kind }) => kind === 'TerraformSet');
  if (set && (options.only?.length || options.selector))
    throw new UserError(
      `--only and -l cannot choose among the objects of ${set.id}, since the controller runs them all.`,
    );
  const findings: Finding[] = [];
  const [objects, sets]: [ObjectName[], ObjectName[]] = [[], []];
  for (const manifest of chosen.sort(
    (a, b) => Number(a.kind.startsWith('Terraform')) - Number(b.kind.startsWith('Terraform')),
  )) {
    const { kind, name, file, line, id, content } = manifest;
    const target = { namespace: manifest.namespace, name };
    try {
      const { document } =
        content?.kind === 'Secret' && content.encrypted ? decryptedSecret(id, content.encrypted) : manifest;
      const { status, metadata, ...rest } = document;
      const { labels, annotations } = metadata as Record<string, unknown>;
      const served = { ...{ ...kinds, ...sourceKinds }[kind], apiVersion: String(document.apiVersion) };
      await api.apply(served, target, { ...rest, metadata: { ...target, labels, annotations } }, dryRun);
      if (kind === 'Terraform') objects.push(target);
      if (kind === 'TerraformSet') sets.push(target);
    } catch (error) {
      findings.push({ severity: 'error', file, line, object: id, message: messageOf(error) });
    }
  }
  return { findings, objects, sets };
}

export async function validateOnCluster(
  options: GlobalOptions,
  loaded: Loaded,
  findings: Finding[],
): Promise<Finding[]> {
  return [...relevant(findings), ...(await applyAll(await clusterApi(options), loaded, options, true)).findings];
}

const controllersOwn = {
  concurrency: '--concurrency',
  passEnv: '--pass-env',
  listen: '--listen',
  allowBreakTheGlass: '--allow-break-the-glass',
  allowCrossNamespaceRefs: '--allow-cross-namespace-refs',
};

async function load(api: Api, loaded: Loaded, options: ControlOptions) {
  if (options.guardrails) throw new UserError('On a cluster, --guardrails is an option of the controller.');
  if (options.archive !== undefined || options.keepApplies)
    throw new UserError('On a cluster, --archive and --keep-applies are options of the controller.');
  if (options.backendConfig) throw new UserError('On a cluster, use spec.backendConfigsFrom, not --backend-config.');
  for (const [option, flag] of Object.entries(controllersOwn))
    if (Reflect.get(options, option) && String(Reflect.get(options, option)))
      note(`warning: ${flag} has no effect on a cluster, where the controller runs the objects.`);
  const { findings, objects, sets } = await applyAll(api, loaded, options);
  const all = [...relevant(loaded.findings), ...findings];
  for (const finding of all) note(`${finding.severity}: ${formatFinding(finding)}`);
  const errors = all.filter(({ severity }) => severity === 'error').map((finding) => formatFinding(finding));
  return { objects, sets, errors };
}

function pathsFor(options: ControlOptions): Promise<string[]> {
  if (options.dirs?.length)
    throw new UserError('A cluster cannot read a folder of this machine. Give it a TerraformSet with -f.');
  return givenPaths(options);
}

/** Waits until the controller has listed the folders of each set, and returns the objects that it keeps for them. */
async function objectsOfSets(api: Api, client: Client, sets: ObjectName[]) {
  const found = { objects: [] as ObjectName[], errors: [] as string[] };
  for (const name of sets) {
    let set: { metadata: { generation: number }; status?: Status } | undefined;
    for (; !set || set.status?.observedGeneration !== set.metadata.generation; await setTimeout(200)) {
      set = await api.get(kinds.TerraformSet, name);
      if (!set) throw new UserError(`The TerraformSet ${keyOf(name)} has been deleted.`);
    }
    const ready = readyOf(set.status);
    if (ready?.status === 'False') {
      const error = `TerraformSet ${keyOf(name)}: ${ready.message}`;
      note(`error: ${error}`);
      found.errors.push(error);
    }
    for (const { metadata } of await client.list(name.namespace))
      if (setNameOf(metadata) === name.name) found.objects.push({ ...name, name: metadata.name });
  }
  return found;
}

export async function runOnCluster(options: ControlOptions & { changed?: boolean }): Promise<Outcome> {
  const api = await clusterApi(options);
  const client = clusterClient(api);
  const applied = await load(api, loadManifests(await pathsFor(options)), options);
  if (applied.objects.length || applied.sets.length) note('Waiting for the controller.');
  const ofSets = await objectsOfSets(api, client, applied.sets);
  const objects = [...applied.objects, ...ofSets.objects];
  const errors = [...applied.errors, ...ofSets.errors];
  const invalid = errors.length > 0;
  if (!invalid) requireNamed(options, objects);
  if (!objects.length && !invalid) throw noObjects(options);
  const check = (name: ObjectName) =>
    ask(client, name, 'reconcile', { onLog: (line) => note(`${keyOf(name)} | ${line}`) }, isIdle);
  if (!options.changed) await Promise.all(objects.map(check));
  // An object that becomes ready lets its dependants start, so all have to be idle twice in a row.
  for (let last = ''; ; await setTimeout(500)) {
    const all = await Promise.all(objects.map((name) => mustGet(client, name)));
    const items = all.map(({ resource }) => resource);
    const now = all.every(isIdle) ? JSON.stringify(items.map(({ status }) => readyOf(status))) : '';
    if (now && now === last) return { resources: items, errors, exitCode: invalid ? 1 : exitCodeOf(items) };
    last = now;
  }
}

export async function upOnCluster(options: ControlOptions): Promise<void> {
  const paths = await pathsFor(options);
  const api = await clusterApi(options);
  const client = clusterClient(api);
  const watcher = createWatcher();
  const said = new Map<string, string>();
  const stop = stopRequested().then(() => true);
  let applied = { digest: '', objects: [] as ObjectName[], sets: [] as ObjectName[] };
  let wake = () => {};

  async function round(): Promise<void> {
    const loaded = loadManifests(paths);
    for (const folder of loaded.folders) watcher.add(folder, 'manifests', () => wake());
    if (loaded.digest !== applied.digest) applied = { digest: loaded.digest, ...(await load(api, loaded, options)) };
    const ours = new Set(applied.objects.map(keyOf));
    for (const { metadata, status } of await client.list(options.namespace)) {
      const [key, ready] = [keyOf(metadata), readyOf(status)];
      const isOfSet = applied.sets.some(
        ({ namespace, name }) => namespace === metadata.namespace && name === setNameOf(metadata),
      );
      if (!(ours.has(key) || isOfSet) || !ready || said.get(key) === ready.message) continue;
      said.set(key, ready.message);
      const { namespace, name } = metadata;
      const event = {
        time: new Date().toISOString(),
        namespace,
        name,
        event: 'status',
        ready: ready.status,
        reason: ready.reason,
        message: ready.message,
      };
      if (options.output === 'json') printJsonLine(event);
      else note(`${key}: ${ready.message}`);
    }
  }

  for (let stopped = false; !stopped; ) {
    const edited = new Promise<boolean>((resolve) => {
      wake = () => resolve(false);
    });
    await round().catch((error: unknown) => note(`error: ${messageOf(error)}`));
    stopped = await Promise.race([stop, edited, setTimeout(1000, false)]);
  }
  watcher.close();
}
