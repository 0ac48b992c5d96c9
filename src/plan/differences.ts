// What differs between a superseded plan and the one that took its place. It names no value.

import type { ShownChange, ShownValue } from '../model/changes.ts';
import type { JobResult } from '../model/job.ts';
import { type Ledger, pendingRun } from '../model/records/ledger.ts';
import type { Run } from '../model/records/run.ts';
import { canonicalJson } from '../support/json.ts';
import { describeChange, listSome, nameOfObject, replacementWords } from './describe.ts';
import { changedParts, movedVersions } from './fingerprint.ts';
import { sameVersion } from './state/state-check.ts';

/** They are part of a run, which has to fit in one Kubernetes object. */
const limits = { count: 20, length: 300 };

function attributeDifferences(before: ShownChange, after: ShownChange, mask: string): string[] {
  // An element that is removed may have the index of another one that is added or changed.
  const byPath = ({ attributes }: ShownChange) =>
    new Map(attributes.map((entry) => [entry.element === 'removed' ? `${entry.path} (removed)` : entry.path, entry]));
  const [old, fresh] = [byPath(before), byPath(after)];
  const paths = [...new Set([...old.keys(), ...fresh.keys()])];
  // Two plans may mask one value in different ways.
  const isMasked = (value?: ShownValue) =>
    value && ('text' in value ? value.text.includes(mask) : value.hidden === 'sensitive');
  function differs(side: 'before' | 'after', path: string): boolean {
    const [was, is] = [old.get(path)?.[side], fresh.get(path)?.[side]];
    return !isMasked(was) && !isMasked(is) && canonicalJson(was) !== canonicalJson(is);
  }
  /** Values are cut, so a difference far into one shows only in its diff. */
  function addsOtherLines(path: string): boolean {
    const [was, is] = [old, fresh].map((entries) => entries.get(path)?.diff?.filter(({ kind }) => kind === 'added'));
    const texts = [canonicalJson(was), canonicalJson(is)];
    const isComparable = was && is && !differs('before', path) && !texts.some((text) => text.includes(mask));
    return Boolean(isComparable) && texts[0] !== texts[1];
  }
  const inBoth = paths.filter((path) => old.has(path) && fresh.has(path));
  const groups = {
    'also changes': paths.filter((path) => !old.has(path)),
    'no longer changes': paths.filter((path) => !fresh.has(path)),
    'has another current value of': inBoth.filter((path) => differs('before', path)),
    'has another planned value of': inBoth.filter((path) => differs('after', path) || addsOtherLines(path)),
  };
  return Object.entries(groups).flatMap(([words, found]) =>
    found.length
      ? `${nameOfObject(after)} ${words} ${listSome(
          found.map((path) => path || 'the output'),
          5,
        )}`
      : [],
  );
}

/** `mask` is the text that stands for a secret. */
export function differencesBetween(before: ShownChange[], after: ShownChange[], mask: string): string[] {
  const byAddress = (changes: ShownChange[]) => new Map(changes.map((change) => [nameOfObject(change), change]));
  const [old, fresh] = [byAddress(before), byAddress(after)];
  const found = [
    ...[...fresh.values()].flatMap((change) => {
      const earlier = old.get(nameOfObject(change));
      if (!earlier) return `${describeChange(change)} is new in the plan`;
      if (earlier.action !== change.action)
        return `${nameOfObject(change)} is now ${change.action}, not ${earlier.action}`;
      if (earlier.replacement && change.replacement && earlier.replacement !== change.replacement)
        return `${change.address} is now replaced in other steps: ${replacementWords[change.replacement]}`;
      return attributeDifferences(earlier, change, mask);
    }),
    ...[...old.values()].flatMap((change) =>
      fresh.has(nameOfObject(change)) ? [] : `${describeChange(change)} is no longer in the plan`,
    ),
  ];
  const listed = found.slice(0, limits.count).map((text) => text.slice(0, limits.length));
  return found.length > listed.length ? [...listed, `${found.length - listed.length} more differences`] : listed;
}

/** What the new run says of the plan that waited in the ledger before it. */
export function supersession(before: Ledger, run: Run, { outcome, versions }: JobResult): Run['replaces'] {
  const old = pendingRun(before);
  if (!old || old.number === run.number) return undefined;
  const inputs = [...changedParts(old.stamp, run.stamp), ...movedVersions(before.versions, versions)];
  const differences = inputs.length ? [`Changed inputs: ${listSome(inputs, 8)}`] : [];
  if (old.whyStale) differences.push(old.whyStale.replace(/\.$/, ''));
  if (old.partial && !run.partial) differences.push('That plan was partial');
  else if (canonicalJson(old.partial) !== canonicalJson(run.partial)) differences.push('A partial plan was asked for');

  const { plan } = run;
  if (plan && !sameVersion(old.plan.state, plan.state)) differences.push('State has been written since');
  const changes = (outcome.type === 'changes' && outcome.differences) || [];
  if (!plan) differences.push('The new plan has failed');
  else if (plan.effect === old.plan.effect) differences.push('The planned changes are the same');
  else differences.push(...(changes.length ? changes : ['Values differ that are sensitive or not shown']));
  return { run: old.number, planId: old.plan.id, differences };
}
