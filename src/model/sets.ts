// TerraformSets, and the marks on the Terraform objects that they keep. The marks are stored.

import { posix } from 'node:path';
import type { ObjectName } from './objects.ts';
import type { Problem } from './problem.ts';
import type { SetSpec } from './schema/set.ts';
import type { TerraformSpec } from './schema/terraform.ts';

export const setApiVersion = 'nigari.dev/v1alpha1';

/** The file in which a folder gives its variables and dependencies. */
export const folderFile = '.nigari.yaml';
export const folderFiles = [folderFile, '.nigari.yml'];

export const memberLabels = {
  set: 'nigari.dev/set',
  variant: 'nigari.dev/variant',
  /** Followed by the depth, from 1: the name of each folder on the way to the module. */
  dir: 'nigari.dev/dir-',
} as const;

export const memberAnnotations = {
  /** The set's name, which may be too long for a label. */
  set: 'nigari.dev/set',
  /** A hash of all that the set has written. */
  written: 'nigari.dev/written',
  /** A hash of the `.nigari.yaml` that the spec was made from. */
  folderFile: 'nigari.dev/folder-file',
  /** Hashes by which the folder is recognised after a move. */
  signatures: 'nigari.dev/signatures',
  vanished: 'nigari.dev/vanished',

  /** The pull request that adds the folder. */
  proposed: 'nigari.dev/proposed',
  /** The name that the object had before its folder was moved. */
  movedFrom: 'nigari.dev/moved-from',
} as const;

type Annotated = { annotations?: Record<string, string> };

export const setNameOf = ({ annotations }: Annotated): string | undefined => annotations?.[memberAnnotations.set];
export const hasVanished = ({ annotations }: Annotated): boolean => Boolean(annotations?.[memberAnnotations.vanished]);
export const proposedIn = ({ annotations }: Annotated): string | undefined => annotations?.[memberAnnotations.proposed];

export interface TerraformSet extends ObjectName {
  uid: string;
  generation: number;
  spec: SetSpec;
  labels?: Record<string, string>;
  /** It stands for the folder of `nigari run DIR`, and has this folder's name. Its objects have no prefix. */
  folderName?: string;
  /** Why the manifest cannot be acted on. */
  problem?: Problem;
}

/** A folder that has code and gets no object. */
export interface PassedOver {
  path: string;
  reason: string;
}

/** What a set's last listing found. */
export interface SetReport {
  revision?: string;
  objects: number;
  passedOver: PassedOver[];
  /** The objects that manage folders of the set, and are not its own. */
  others: ObjectName[];
  errors: string[];
  warnings: string[];
}

/** The state command with which an object takes over from the one that its folder had before a move. */
export function moveCommand({ namespace, annotations }: Annotated & { namespace: string }): string | undefined {
  const name = annotations?.[memberAnnotations.movedFrom];
  return name && JSON.stringify({ type: 'rename', from: { namespace, name } });
}

/** A folder of a source in the one form in which folders are compared. */
export const normalFolder = (path = ''): string => posix.join('/', path, '.').slice(1).replace(/\/$/, '');

/** An object as its set wants it. */
export interface Member {
  name: string;
  /** Its folder in the source. */
  dir: string;
  spec: TerraformSpec;
  labels: Record<string, string>;
  annotations: Record<string, string>;
}
