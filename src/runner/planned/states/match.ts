// Tells whose state a data source reads.

import { join, relative, resolve, sep } from 'node:path';
import { locationOf } from '../../../engine/stored/location.ts';
import {
  Deferred,
  type PlannedDependency,
  type PlannedInputs,
  type PlannedOutputs,
} from '../../../model/inputs/planned.ts';
import type { RemoteStateBlock } from '../../../module/rewrite/remote-states.ts';
import { filled, standIns } from '../../../plan/downstream/stand-ins.ts';
import { isRecord } from '../../../support/json.ts';
import type { Place, StateRead } from './reads.ts';

export interface Surroundings extends Pick<PlannedInputs, 'dependencies' | 'origin'> {
  workDir: string;
  root: string;
  env: Record<string, string>;
}

/** A path in the working folder may also stand for the same path in a local source, where state files are kept. */
function locationsOf({ backend, config, workspace }: Place, { workDir, root, env, origin }: Surroundings) {
  const settings = isRecord(config) ? config : {};
  const inUse = { type: String(backend), config: settings, workspace: String(workspace ?? 'default'), cwd: root, env };
  if (backend !== 'local' || !origin) return [locationOf(inUse)];
  const inOrigin = (path: string) =>
    (path + sep).startsWith(workDir + sep) ? join(origin, relative(workDir, path)) : path;
  const moved = Object.entries(settings).map(([name, path]) => [
    name,
    typeof path === 'string' && path.startsWith(sep) ? inOrigin(resolve(path)) : path,
  ]);
  const inSource = { ...inUse, config: Object.fromEntries(moved), cwd: inOrigin(root) };
  return [inUse, inSource].map(locationOf);
}

export function dependencyAt(place: Place, around: Surroundings): PlannedDependency | undefined {
  const places = locationsOf(place, around);
  const named = around.dependencies.filter(({ location }) => places.some((each) => each.location === location));
  const same = named.find(({ server }) => places.some((each) => each.server === server));
  // One server can be written in several ways. With these backends, many servers have a state of the same name.
  if (!same && named[0] && (named.length > 1 || ['pg', 'http', 'consul'].includes(String(place.backend))))
    throw new Deferred(`It reads a state that has the name of that of ${named[0].name}, but may be on another server.`);
  return same ?? named[0];
}

/** The outputs that take the place of those in state. Nothing, if the state is no dependency's. */
export function plannedFor(read: StateRead, block: RemoteStateBlock, around: Surroundings): PlannedOutputs | undefined {
  const dependency = dependencyAt(read.place, around);
  if (!dependency) return void refuseUnseen(read, block, around);
  const reads = `${read.address} reads the state of ${dependency.name}`;
  if (!dependency.outputs) throw new Deferred(`${reads}, whose outputs are not known until it is applied.`);
  if (!block.settings || !read.key)
    throw new Deferred(`${reads}, and planned values cannot be put into JSON configuration.`);
  return dependency.outputs;
}

/** A dependency whose state has not been seen is ruled out only if it has none of the outputs that are read. */
function refuseUnseen({ address }: StateRead, { reads }: RemoteStateBlock, { dependencies }: Surroundings): void {
  const mayBeRead = ({ outputs }: PlannedDependency) =>
    !outputs || !reads || reads.some((name) => Object.hasOwn(outputs, name));
  const unseen = dependencies.find((dependency) => dependency.location === undefined && mayBeRead(dependency));
  if (unseen) throw new Deferred(`${address} may read the state of ${unseen.name}, whose place is not known yet.`);
}

/** Unknown arguments do no harm if they have no part in naming the state, as with a token, and it is no dependency's. */
export function refuseUnknownPlace(read: StateRead, block: RemoteStateBlock, around: Surroundings): void {
  const [a = {}, b = {}] = standIns.map((standIn): Place => Object(filled(read.place, read.unknown, standIn)));
  const nameOf = (place: Place) =>
    locationsOf(place, around)
      .map(({ location }) => location)
      .join();
  const isNamed = read.unknown?.config !== true && nameOf(a) === nameOf(b);
  if (!isNamed || dependencyAt(a, around))
    throw new Deferred(`The arguments of ${read.address} are not known until the apply.`);
  refuseUnseen(read, block, around);
}
