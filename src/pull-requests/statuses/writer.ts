import { ignore } from '../forges/client/http.ts';
import type { CommitStatus, StatusTarget } from '../forges/forge.ts';

const textOf = ({ state, description }: CommitStatus) => `${state} ${description}`;

/** Writes the statuses of one pull request or merge group, and only those that would change. */
export function createStatusWriter() {
  let written: { id: string; texts: Map<string, string> } | undefined;
  const isWritten = (status: CommitStatus) => written?.texts.get(status.context) === textOf(status);

  return {
    hasWritten: (wanted: CommitStatus[]) => wanted.every(isWritten),
    async write(target: StatusTarget, wanted: CommitStatus[]): Promise<void> {
      if (written?.id !== target.id) {
        // Reading only saves writes, and some tokens may write statuses but not list them.
        const existing = (await target.read().catch(ignore(401, 403, 404))) ?? [];
        written = { id: target.id, texts: new Map(existing.map((each) => [each.context, textOf(each)])) };
      }
      // Some forges are green as soon as all statuses so far are, so success comes last.
      const rank = ({ state }: CommitStatus) => Number(state === 'success');
      for (const status of wanted.toSorted((a, b) => rank(a) - rank(b))) {
        if (isWritten(status)) continue;
        await target.write(status);
        written.texts.set(status.context, textOf(status));
      }
    },
  };
}

export type StatusWriter = ReturnType<typeof createStatusWriter>;
