// Gathers what a source needs before nigari can fetch it: its Secrets, and the sources that it includes.
import { idOf } from '../../model/objects.ts';
import type { SourceDefinition } from '../../model/schema/sources.ts';
import type { Reference } from '../../model/spec.ts';
import type { Fetchers } from '../../source/fetch/fetchers.ts';
import { type SourceSecrets, secretRefsOf } from '../../source/fetch/secrets.ts';
import { includeCycle, includedNames } from '../../source/include/cycle.ts';
import { revisionsByName } from '../../source/include/revisions.ts';
import type { Pinned, SourceState } from '../../source/snapshot.ts';
import { UserError } from '../../support/errors.ts';
import type { Objects } from '../ports.ts';

type OnRead = (id: string) => void;

export async function secretsOf(
  source: Reference,
  definition: SourceDefinition,
  objects: Pick<Objects, 'data'>,
  onRead: OnRead,
): Promise<SourceSecrets<string>> {
  const secrets: SourceSecrets<string> = {};
  for (const { role, field, name } of secretRefsOf(definition)) {
    const ref = { namespace: source.namespace, name };
    onRead(idOf('Secret', ref));
    const secret = await objects.data('Secret', ref);
    if (!secret)
      throw new UserError(`${idOf(source.kind, source)}: spec.${field}: ${idOf('Secret', ref)} does not exist.`);
    secrets[role] = secret.data;
  }
  return secrets;
}

/** A source as its home has it. */
export type FoundSource = { onState?(state: SourceState): Promise<void> } & (
  | { problem: string }
  /** `token` is a request for a fetch that was made on the source itself. */
  | { definition: SourceDefinition; token?: string }
);

interface Options {
  fetchers: Fetchers;
  objects: Pick<Objects, 'data'>;
  find(ref: Reference): FoundSource | undefined;
  /** The end of a sentence about a source that `find` does not know. */
  missing: string;
}

const failed = (message: string): SourceState => ({ state: 'failed', message });

/** The state of a source. `tokens` have the sources that it includes fetched too. */
export function fetchedSource(
  { fetchers, objects, find, missing }: Options,
  root: Reference,
  tokens: string[],
  onRead: OnRead,
) {
  const states = new Map<string, Promise<SourceState>>();
  const refTo = (name: string) => ({ ...root, name });

  function includesOf(name: string): string[] {
    onRead(idOf(root.kind, refTo(name)));
    const found = find(refTo(name));
    return found && 'definition' in found ? includedNames(found.definition) : [];
  }

  function stateOf(name: string): Promise<SourceState> {
    const state = states.get(name) ?? resolve(refTo(name));
    states.set(name, state);
    return state;
  }

  async function resolve(ref: Reference): Promise<SourceState> {
    const [id, found] = [idOf(ref.kind, ref), find(ref)];
    if (!found) return failed(`${ref.name === root.name ? 'spec.sourceRef: ' : ''}${id} ${missing}.`);
    const state = 'problem' in found ? failed(found.problem) : await fetch(ref, found.definition, found.token);
    await found.onState?.(state);
    return state;
  }

  async function fetch(ref: Reference, definition: SourceDefinition, token?: string): Promise<SourceState> {
    const id = idOf(ref.kind, ref);
    // All that the root leads to is searched at once, so the sources below it need no search of their own.
    const cycle = ref.name === root.name && includedNames(definition).length > 0 && includeCycle(ref.name, includesOf);
    if (cycle) return failed(`${id}: ${cycle}`);
    const includes = await Promise.all(includedNames(definition).map(stateOf));
    const refreshing = includes.some((state) => state.refreshing);
    const pinned: Pinned[] = [];
    for (const state of includes) {
      if (state.state === 'failed') return { ...failed(`${id}: spec.include: ${state.message}`), refreshing };
      if (state.state === 'ready' && state.snapshot.pinned) pinned.push(state.snapshot.pinned);
    }
    if (pinned.length < includes.length) return { state: 'fetching' };
    try {
      const secrets = await secretsOf(ref, definition, objects, onRead);
      const state = fetchers.resolve(id, definition, {
        secrets,
        included: pinned.map(({ digest }) => digest),
        includedRevisions: revisionsByName(includedNames(definition), pinned),
        tokens: tokens.concat(token ?? []),
        onRead,
      });
      return refreshing ? { ...state, refreshing } : state;
    } catch (error) {
      if (error instanceof UserError) return failed(error.message);
      throw error;
    }
  }

  return stateOf(root.name);
}
